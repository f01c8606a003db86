import { createHash } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Attachment, CadreError, type McpServerConfig, messageOf } from '@cadre/protocol';
import {
  type CallToolResult,
  Client,
  SdkHttpError,
  type Tool as ServedTool,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
} from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import * as z from 'zod';
import type { Result } from '../agent/parts.ts';
import { clip } from '../base/text.ts';
import type { ToolDefinition } from './tool.ts';

const CONNECT_TIMEOUT_MS = 10_000;
const CALL_TIMEOUT_MS = 600_000;
const MAX_NAME = 64;
const MAX_REASON = 500;
const SHOWN = /^(image\/(png|jpeg|gif|webp)|application\/pdf)$/;
const MAX_ATTACHMENT = 5 << 20;
const MAX_ATTACHMENTS = 10;
/** The protocol answers an unknown session with 404, and many servers with 400. */
const SESSION_GONE = [400, 404];

export interface McpConnection {
  tools: ToolDefinition[];
  client: Client;
}

interface Options {
  name: string;
  config: McpServerConfig;
  cwd: string;
  env: Record<string, string>;
  onClose(): void;
  /** This connection while it lasts, and then a new one. */
  current(): Promise<McpConnection>;
}

function transportFor({ config, cwd, env }: Options): Transport {
  if (config.type === 'stdio')
    return new StdioClientTransport({ ...config, cwd, env: { ...env, ...config.env }, stderr: 'pipe' });
  const Remote = config.type === 'sse' ? SSEClientTransport : StreamableHTTPClientTransport;
  return new Remote(new URL(config.url), { requestInit: { headers: config.headers } });
}

/** Providers take only short, plain names. One that has to be altered gets a hash, to stay unique. */
function offeredName(server: string, tool: string): string {
  const name = `mcp__${server}__${tool}`;
  const plain = name.replace(/[^\w-]/g, '_');
  if (plain === name && name.length <= MAX_NAME) return name;
  return `${plain.slice(0, MAX_NAME - 7)}_${createHash('sha1').update(name).digest('hex').slice(0, 6)}`;
}

function resultOf({ content, structuredContent, isError }: CallToolResult): Result {
  const attachments: Attachment[] = [];
  const attach = (data: string, mediaType = ''): string => {
    if (!SHOWN.test(mediaType) || data.length > MAX_ATTACHMENT || attachments.length >= MAX_ATTACHMENTS)
      return `[${mediaType || 'data'} left out]`;
    return `[${mediaType}: attachment ${attachments.push({ name: `attachment ${attachments.length + 1}`, mediaType, data })}]`;
  };
  const parts = content.map((part) => {
    if (part.type === 'text') return part.text;
    if (part.type === 'resource_link') return `[link: ${part.uri}]`;
    if (part.type !== 'resource') return attach(part.data, part.mimeType);
    return 'text' in part.resource ? part.resource.text : attach(part.resource.blob, part.resource.mimeType);
  });
  const text = parts.join('\n') || JSON.stringify(structuredContent ?? '');
  return { text, isError, ...(attachments.length > 0 && { attachments }) };
}

async function callTool(
  client: Client,
  name: string,
  args: Record<string, unknown>,
  signal: AbortSignal,
): Promise<Result> {
  try {
    return resultOf(await client.callTool({ name, arguments: args }, { signal, timeout: CALL_TIMEOUT_MS }));
  } catch (error) {
    if (!(error instanceof SdkHttpError && SESSION_GONE.includes(error.status))) throw error;
    await client.close();
    return {
      text: `${error.message}\nThe server may have been restarted. The next call connects anew.`,
      isError: true,
    };
  }
}

function toolOf({ name: server, current }: Options, served: ServedTool): ToolDefinition {
  const name = offeredName(server, served.name);
  const description = served.description ?? served.name;
  return {
    name,
    description,
    spec: { name, description, parameters: served.inputSchema },
    schema: z.record(z.string(), z.unknown()),
    writes: served.annotations?.readOnlyHint !== true,
    assess: async () => ({ why: `It is a tool of the MCP server ${server}.` }),
    needs: ['actor'],
    async run(args, { actor }, call) {
      if (call.mark)
        return { text: 'Interrupted: Cadre was restarted during this call, and has not made it again.', isError: true };
      const { client } = await current();
      await call.begin('started');
      return callTool(client, served.name, args, actor.signal);
    },
  };
}

async function listTools(client: Client, transport: Transport): Promise<ServedTool[]> {
  await client.connect(transport);
  return client.getServerCapabilities()?.tools ? (await client.listTools()).tools : [];
}

/** The SDK's own limits do not cover the wait for an event stream to open. */
async function giveUp(): Promise<never> {
  await sleep(CONNECT_TIMEOUT_MS, undefined, { ref: false });
  throw new CadreError('provider-error', `No answer in ${CONNECT_TIMEOUT_MS / 1000} s.`);
}

export async function connect(options: Options): Promise<McpConnection> {
  const client = new Client({ name: 'cadre', version: '1' });
  const transport = transportFor(options);
  const program = transport instanceof StdioClientTransport ? transport : undefined;
  let lastWords = '';
  program?.stderr?.on('data', (chunk) => {
    lastWords = `${lastWords}${chunk}`.slice(-MAX_REASON);
  });
  try {
    const tools = await Promise.race([listTools(client, transport), giveUp()]);
    client.onclose = options.onClose;
    return { client, tools: tools.map((served) => toolOf(options, served)) };
  } catch (cause) {
    await client.close();
    throw new CadreError('provider-error', `${clip(messageOf(cause), MAX_REASON)}\n${lastWords}`.trim(), { cause });
  }
}

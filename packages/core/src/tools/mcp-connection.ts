import { createHash } from 'node:crypto';
import type { McpServerConfig } from '@cadre/protocol';
import {
  type CallToolResult,
  Client,
  type Tool as ServedTool,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
} from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import * as z from 'zod';
import type { Result, Tool } from './tool.ts';

const CONNECT_TIMEOUT_MS = 10_000;
const CALL_TIMEOUT_MS = 600_000;
const MAX_NAME = 64;

export interface McpConnection {
  tools: Tool[];
  close(): Promise<void>;
}

interface Options {
  name: string;
  config: McpServerConfig;
  cwd: string;
  env: Record<string, string>;
  onClose(): void;
}

function transportFor({ config, cwd, env }: Options): Transport {
  if (config.type === 'stdio')
    return new StdioClientTransport({ ...config, cwd, env: { ...env, ...config.env }, stderr: 'ignore' });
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
  const parts = content.map((part) => {
    if (part.type === 'text') return part.text;
    if (part.type === 'resource' && 'text' in part.resource) return part.resource.text;
    return part.type === 'resource_link' ? `[link: ${part.uri}]` : `[${part.type} left out]`;
  });
  return { text: parts.join('\n') || JSON.stringify(structuredContent ?? ''), isError };
}

function toolOf(client: Client, server: string, served: ServedTool): Tool {
  const name = offeredName(server, served.name);
  const description = served.description ?? served.name;
  // No provider takes a choice of schemas at the top; the server still checks the arguments.
  const {
    $schema: _,
    oneOf: _one,
    anyOf: _any,
    allOf: _all,
    ...parameters
  } = served.inputSchema as Record<string, unknown>;
  return {
    name,
    description,
    spec: { name, description, parameters: { properties: {}, ...parameters, type: 'object' } },
    schema: z.record(z.string(), z.unknown()),
    writes: served.annotations?.readOnlyHint !== true,
    assess: async () => ({ why: `It is a tool of the MCP server ${server}.` }),
    async run(args, call) {
      if (call.mark)
        return { text: 'Interrupted: Cadre was restarted during this call, and has not made it again.', isError: true };
      await call.begin('started');
      const options = { signal: call.run.signal, timeout: CALL_TIMEOUT_MS };
      return resultOf(await client.callTool({ name: served.name, arguments: args }, options));
    },
  };
}

export async function connect(options: Options): Promise<McpConnection> {
  const client = new Client({ name: 'cadre', version: '1' });
  const limits = { signal: AbortSignal.timeout(CONNECT_TIMEOUT_MS) };
  try {
    await client.connect(transportFor(options), limits);
    const { tools } = await client.listTools(undefined, limits);
    client.onclose = options.onClose;
    return { tools: tools.map((served) => toolOf(client, options.name, served)), close: () => client.close() };
  } catch (error) {
    void client.close();
    throw error;
  }
}

import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type Server as HttpServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import {
  type CallToolResult,
  createMcpHandler,
  Server,
  type ServerContext,
  type Tool,
} from '@modelcontextprotocol/server';
import { toolSchema } from '../schemas/tool-schema.ts';
import type { ToolSpec } from '../types.ts';
import { type Bridge, MAX_RESULT_SIZE, SERVER_NAME } from './driver.ts';

const PROGRESS_MS = 10_000;
const MAX_BODY_BYTES = 32 << 20;

export interface BridgedCall {
  name: string;
  args: Record<string, unknown>;
  /** Its JSON-RPC id. Calls made together can arrive in any order, but are numbered in the model's. */
  order: number;
  /** Aborted if the CLI stops waiting. */
  signal: AbortSignal;
  answer(result: CallToolResult): void;
}

function mcpTool({ name, description, parameters }: ToolSpec): Tool {
  return {
    name,
    description,
    inputSchema: toolSchema(parameters) as Tool['inputSchema'],
    // Without this hint a CLI sends calls one by one. Cadre's executor does the ordering and the asking.
    annotations: { readOnlyHint: true },
    _meta: { 'anthropic/maxResultSizeChars': MAX_RESULT_SIZE },
  };
}

/** One serves each HTTP request, so the calls that are `open` are kept outside it, by JSON-RPC id. */
function mcpServer(
  tools: ToolSpec[],
  open: Map<unknown, () => void>,
  onList: () => void,
  onCall: (call: BridgedCall) => void,
): Server {
  const server = new Server({ name: SERVER_NAME, version: '1' }, { capabilities: { tools: {} } });
  server.setRequestHandler('tools/list', () => {
    onList();
    return { tools: tools.map(mcpTool) };
  });
  server.setNotificationHandler('notifications/cancelled', ({ params }) => open.get(params.requestId)?.());
  server.setRequestHandler('tools/call', async ({ params: { name, arguments: args = {} } }, { mcpReq }) => {
    const waiting = new AbortController();
    const abandon = (): void => waiting.abort();
    open.set(mcpReq.id, abandon);
    mcpReq.signal.addEventListener('abort', abandon);
    const beat = reportProgress(mcpReq);
    const result = await new Promise<CallToolResult>((answer) => {
      waiting.signal.addEventListener('abort', () => answer({ content: [], isError: true }));
      onCall({ name, args, order: Number(mcpReq.id) || 0, signal: waiting.signal, answer });
    });
    clearInterval(beat);
    mcpReq.signal.removeEventListener('abort', abandon);
    open.delete(mcpReq.id);
    return result;
  });
  return server;
}

/** Progress restarts a client's timeout, and a call can wait for hours on a specialist or on the user. */
function reportProgress({ _meta, notify }: ServerContext['mcpReq']): NodeJS.Timeout | undefined {
  const progressToken = _meta?.progressToken;
  if (progressToken === undefined) return undefined;
  const beat = setInterval(() => {
    const params = { progressToken, progress: Date.now() };
    notify({ method: 'notifications/progress', params }).catch(() => clearInterval(beat));
  }, PROGRESS_MS);
  return beat.unref();
}

/** Serves one run's tools over MCP on loopback, to whoever holds its secret. Both end with the run. */
export async function openBridge(tools: ToolSpec[], onCall: (call: BridgedCall) => void): Promise<Bridge> {
  const authorization = `Bearer ${randomBytes(32).toString('base64url')}`;
  let onList = (): void => {};
  const listed = new Promise<void>((resolve) => {
    onList = resolve;
  });
  const options = { responseMode: 'sse', maxRequestBodySize: MAX_BODY_BYTES } as const;
  const open = new Map<unknown, () => void>();
  const handler = createMcpHandler(() => mcpServer(tools, open, onList, onCall), options);
  const serve = getRequestListener((request) => handler.fetch(request), { overrideGlobalObjects: false });
  const server: HttpServer = createServer((request, response) => {
    if (request.headers.authorization === authorization) void serve(request, response);
    else response.writeHead(403).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/mcp`,
    authorization,
    listed,
    close(): void {
      server.close();
      server.closeAllConnections();
    },
  };
}

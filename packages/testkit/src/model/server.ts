import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { PromptCache, tokensIn } from './prompt-cache.ts';
import { errorBody, errorEvent, writers } from './replies.ts';
import { readRequest } from './requests.ts';
import type { ModelCall, ScriptedReply, Wire, WireNode } from './types.ts';

const WIRES: Record<string, Wire> = {
  '/messages': 'anthropic',
  '/responses': 'responses',
  '/chat/completions': 'chat',
};

export interface ModelServer {
  url: string;
  requests: ModelCall[];
  /** What the real APIs would have refused, and what the script could not answer. */
  faults: string[];
  close(): void;
}

/** The JSON answers of other routes, such as `/models`. */
type OtherRoutes = Record<string, (request: { provider: string; body: unknown }) => unknown>;

function sendJson(response: ServerResponse, status: number, body: unknown, headers?: Record<string, string>): void {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}

function framesOf(wire: Wire, events: Record<string, unknown>[], reply: ScriptedReply): string[] {
  const frame = (event: Record<string, unknown>): string =>
    `${wire === 'chat' ? '' : `event: ${event.type}\n`}data: ${JSON.stringify(event)}\n\n`;
  const frames = events.map(frame);
  if (wire === 'chat' && reply.quirk !== 'no-done') frames.push('data: [DONE]\n\n');
  if (reply.cut) frames.length >>= 1;
  if (reply.cut === 'error') frames.push(frame(errorEvent(wire, reply.error ?? { message: 'The stream failed' })));
  return frames;
}

async function sendStream(response: ServerResponse, frames: string[], { paceMs, cut }: ScriptedReply): Promise<void> {
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  for (const frame of frames) {
    if (response.destroyed) return;
    response.write(frame);
    if (paceMs) await sleep(paceMs, undefined, { ref: false });
  }
  if (cut === 'reset') setTimeout(() => response.destroy(), 20);
  else if (cut !== 'stall') response.end();
}

/**
 * A scripted model on loopback that speaks Anthropic Messages, OpenAI Responses and Chat Completions, and refuses
 * what the real APIs refuse. The first segment of the path names the provider, so one server can stand for several.
 */
export async function startModelServer(
  decide: (request: ModelCall) => ScriptedReply | Promise<ScriptedReply>,
  otherRoutes: OtherRoutes = {},
): Promise<ModelServer> {
  const requests: ModelCall[] = [];
  const faults: string[] = [];
  const cache = new PromptCache();

  async function answerCall(request: ModelCall, response: ServerResponse): Promise<void> {
    const { wire, body } = request;
    const uncached = { input: tokensIn(body), cacheRead: 0, cacheWrite: 0, publish: undefined };
    const { publish, ...input } = wire === 'anthropic' ? cache.price(body) : uncached;
    const reply = await decide(request);
    if (reply.delayMs) await sleep(reply.delayMs, undefined, { ref: false });
    if (reply.status) {
      const failure = reply.errorBody ?? errorBody(wire, reply.error ?? { message: 'The request failed' });
      return sendJson(response, reply.status, failure, reply.headers);
    }
    publish?.();
    request.usage = { ...input, output: tokensIn([reply.text, reply.calls]), ...reply.usage };
    const { events, whole } = writers[wire](request, reply, request.usage);
    if (!body.stream) return sendJson(response, 200, whole);
    await sendStream(response, framesOf(wire, reply.events ?? events, reply), reply);
  }

  async function answer(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const [, provider = '', route = ''] = /^\/([^/]+)\/v1(\/[^?]*)/.exec(incoming.url ?? '') ?? [];
    const [wire, other] = [WIRES[route], otherRoutes[route]];
    if (!wire && !other)
      return sendJson(response, 404, errorBody('anthropic', { type: 'not_found_error', message: 'not found' }));
    const body = incoming.method === 'POST' ? ((await json(incoming)) as WireNode) : {};
    if (!wire) return sendJson(response, 200, await other?.({ provider, body }));
    const request = { ...readRequest(wire, provider, body), headers: incoming.headers, startedAt: Date.now() };
    requests.push(request);
    response.on('close', () => Object.assign(request, { endedAt: Date.now(), abandoned: !response.writableFinished }));
    if (request.faults[0] === undefined) return answerCall(request, response);
    faults.push(...request.faults.map((fault) => `${request.who} on ${wire}: ${fault}`));
    sendJson(response, 400, errorBody(wire, { message: request.faults[0] }));
  }

  const server = createServer((incoming, response) =>
    answer(incoming, response).catch((error: Error) => {
      if (!incoming.complete) return;
      faults.push(`the script could not answer: ${error.message}`);
      if (!response.headersSent) sendJson(response, 400, errorBody('anthropic', { message: error.message }));
    }),
  );
  server.keepAliveTimeout = 60_000;
  await once(server.listen({ host: '127.0.0.1', port: 0, backlog: 4096 }), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    requests,
    faults,
    close(): void {
      server.closeAllConnections();
      server.close();
    },
  };
}

import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { asEventStream, signerOf } from './aws.ts';

/** The only credentials that the stand-in takes. */
export const CLOUD_SECRETS = {
  awsSecret: 'dummy-aws-secret-4c1f',
  bedrockKey: 'dummy-bedrock-key-77aa',
  googleSubject: 'dummy-google-subject-90be',
  googleToken: 'dummy-google-token-13de',
  azureKey: 'dummy-azure-key-6b02',
  entraToken: 'dummy-entra-token-e58c',
};

export interface CloudServer {
  url: string;
  /** For each model call that was let through: who made it, and its path. */
  calls: string[];
  close(): void;
}

/** A cloud's request as the scripted model takes it. */
interface Admitted {
  caller: string | false | undefined;
  route: string;
  body: object;
}

const BEDROCK = /^\/model\/([^/]+)\/invoke-with-response-stream$/;
const VERTEX = /^\/v1\/projects\/[^/]+\/locations\/[^/]+\/publishers\/anthropic\/models\/([^/]+):streamRawPredict$/;

function admit(request: IncomingMessage, json: string): Admitted | undefined {
  const { url = '', headers } = request;
  if (headers['content-type'] !== 'application/json') return undefined;
  const bears = (token: string): boolean => headers.authorization === `Bearer ${token}`;
  const { anthropic_version: version, anthropic_beta: _, ...body } = JSON.parse(json || '{}');
  if (url === '/openai/v1/responses') {
    const hasKey = headers['api-key'] === CLOUD_SECRETS.azureKey && !headers.authorization;
    return { caller: hasKey ? 'key' : bears(CLOUD_SECRETS.entraToken) && 'token', route: 'azure/v1/responses', body };
  }
  if (!version || body.model) return undefined;
  const [onBedrock, onVertex] = [BEDROCK, VERTEX].map((path) => path.exec(url)?.[1]);
  if (onVertex) {
    const caller = bears(CLOUD_SECRETS.googleToken) && 'token';
    return { caller, route: 'vertex/v1/messages', body: { ...body, model: onVertex } };
  }
  if (!onBedrock || body.stream || json.includes('"eager_input_streaming"')) return undefined;
  const caller = bears(CLOUD_SECRETS.bedrockKey) ? 'key' : signerOf(request, json, CLOUD_SECRETS.awsSecret);
  return {
    caller,
    route: 'bedrock/v1/messages',
    body: { ...body, model: decodeURIComponent(onBedrock), stream: true },
  };
}

function sendJson(response: ServerResponse, status: number, body: object): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
}

/** Bedrock, Vertex with Google's token exchange, and Azure OpenAI on loopback, in front of the scripted model. */
export async function startCloudServer(modelUrl: string): Promise<CloudServer> {
  const calls: string[] = [];

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const sent = await text(request);
    if (request.url === '/token') {
      if (new URLSearchParams(sent).get('subject_token') !== CLOUD_SECRETS.googleSubject)
        return sendJson(response, 400, { error: 'invalid_grant' });
      return sendJson(response, 200, { access_token: CLOUD_SECRETS.googleToken, expires_in: 3600 });
    }
    const admitted = admit(request, sent);
    if (!admitted) return sendJson(response, 400, { message: `Malformed request to ${request.url}` });
    if (!admitted.caller) return sendJson(response, 403, { message: 'The credentials are not valid' });
    calls.push(`${admitted.caller} ${request.url}`);
    const reply = await fetch(`${modelUrl}/${admitted.route}`, { method: 'POST', body: JSON.stringify(admitted.body) });
    const isFramed = reply.ok && admitted.route.startsWith('bedrock');
    const type = isFramed ? 'application/vnd.amazon.eventstream' : String(reply.headers.get('content-type'));
    const events = await reply.text();
    response.writeHead(reply.status, { 'content-type': type }).end(isFramed ? asEventStream(events) : events);
  }

  const server = createServer((request, response) => answer(request, response).catch(() => response.destroy()));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    calls,
    close(): void {
      server.closeAllConnections();
      server.close();
    },
  };
}

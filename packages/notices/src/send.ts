import { CadreError, type NotifyConfig } from '@cadre/protocol';
import { type Notice, type Post, postFor } from './formats.ts';

const LIMIT_SECONDS = 10;
const NEVER_CONNECTED = ['ENOTFOUND', 'EAI_AGAIN', 'ECONNREFUSED', 'ENETUNREACH', 'EHOSTUNREACH'];
const LOOPBACK = /^(localhost|127\.[\d.]+|\[::1\])$/;

/** The notice has not arrived, and another attempt may succeed. */
export class PassingFailure extends CadreError {}

/** One attempt. A failure names the host alone, since the rest of the address, which an answer may quote, is secret. */
export async function sendNotice(service: NotifyConfig, notice: Notice, signal: AbortSignal): Promise<void> {
  const post = postFor(service, notice);
  const failure = (what: string, mayPass = false): CadreError =>
    new (mayPass ? PassingFailure : CadreError)('notice-error', `${post.to.host} ${what}`);
  const limit = AbortSignal.timeout(LIMIT_SECONDS * 1000);
  const status = await deliver(post, service.token, AbortSignal.any([signal, limit])).catch((error: unknown) => {
    signal.throwIfAborted();
    if (limit.aborted) throw failure(`did not answer within ${LIMIT_SECONDS} seconds.`);
    throw failure(unreachable(error), NEVER_CONNECTED.includes((error as NodeJS.ErrnoException).code ?? ''));
  });
  if (status >= 300) throw failure(refusal(status), status === 429 || status >= 500);
}

async function deliver({ to, body }: Post, token: string | undefined, signal: AbortSignal): Promise<number> {
  const { Agent, EnvHttpProxyAgent, request } = await import('undici');
  // To a proxy, loopback is the proxy's own machine.
  const dispatcher = LOOPBACK.test(to.hostname) ? new Agent() : new EnvHttpProxyAgent();
  // A request hears of its signal only once it is connected.
  const hangUp = (): Promise<void> => dispatcher.destroy();
  signal.addEventListener('abort', hangUp);
  try {
    signal.throwIfAborted();
    const headers = {
      'content-type': 'application/json',
      'user-agent': 'Cadre',
      authorization: authorizationFor(to, token),
    };
    const answer = await request(to, { method: 'POST', headers, body: JSON.stringify(body), dispatcher });
    answer.body.on('error', () => {});
    return answer.statusCode;
  } finally {
    signal.removeEventListener('abort', hangUp);
    await hangUp();
  }
}

function authorizationFor({ username, password }: URL, token: string | undefined): string | undefined {
  if (token) return `Bearer ${token}`;
  if (!username && !password) return undefined;
  return `Basic ${Buffer.from(decodeURIComponent(`${username}:${password}`)).toString('base64')}`;
}

function unreachable(error: unknown): string {
  const { code = '' } = error as NodeJS.ErrnoException;
  if (code === 'ENOTFOUND' || code === 'EAI_AGAIN') return 'was not found. Check the address and your network.';
  if (code === 'ECONNREFUSED') return 'refused the connection. Check the address, and that the service is running.';
  if (/CERT|SIGNATURE/.test(code))
    return 'has a certificate that is not trusted here. Name its authority in NODE_EXTRA_CA_CERTS.';
  return `could not be reached${code && ` (${code})`}. Check the address, the token and your network.`;
}

function refusal(status: number): string {
  if (status < 400) return `points to another address (${status}). Give that one instead.`;
  if (status === 401 || status === 403) return `refused the notice (${status}). Check the address and the token.`;
  if (status === 404 || status === 410)
    return `does not know this address (${status}). Copy it again from the service.`;
  if (status === 429) return 'has had too many notices (429). Try again later.';
  if (status >= 500) return `has a problem of its own (${status}). Try again later.`;
  return `did not accept the notice (${status}). Check that the address is for this kind of service.`;
}

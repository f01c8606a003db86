import { messageOf } from '@cadre/protocol';
import { Failure, httpFailure } from '../calls/failure.ts';
import { unlessAborted } from '../pacing/waiting.ts';

interface Payload {
  /** Makes it a POST. Buffers hold JSON. */
  body?: object | Buffer[];
  headers?: Record<string, string>;
  signal: AbortSignal;
}

/** What all the vendors' clients offer. They supply the address, the version and the authentication. */
export interface SdkClient {
  get(path: string, options: Payload): { asResponse(): Promise<Response> };
  post(path: string, options: Payload): { asResponse(): Promise<Response> };
}

/** What the errors of all the SDKs have. */
interface SdkError extends Error {
  status?: number;
  headers?: Headers;
  error?: unknown;
}

/** To copy a shorter one costs less than a stream does. */
const LONG_PIECE = 64_000;
const NO_CREDENTIALS = /credential|token|\bSSO\b/i;

function failureOf(error: SdkError): Failure {
  const { status, headers, error: body, name, message = String(error), cause } = error;
  if (cause instanceof Failure) return cause;
  if (status && headers) return httpFailure(status, body ?? message.replace(/^\d+ (status code )?/, ''), headers);
  const why = cause === undefined ? '' : messageOf(cause);
  const said = message.includes(why) ? message : `${message} ${why}`;
  if (NO_CREDENTIALS.test(`${name} ${said}`)) return new Failure('auth', said);
  return new Failure(/timed out/i.test(said) ? 'transient' : 'rejected', said);
}

function joined(pieces: Buffer[]): Buffer | ReadableStream {
  if (pieces.every(({ length }) => length < LONG_PIECE)) return Buffer.concat(pieces);
  return new ReadableStream({
    start(stream): void {
      for (const piece of pieces) stream.enqueue(piece);
      stream.close();
    },
  });
}

/** Sends a request and reads its answer. The SDKs get a signal of their own, since they leave listeners on it. */
export async function exchange<T>(
  client: SdkClient,
  path: string,
  { body, signal }: Payload,
  read: (response: Response) => Promise<T>,
): Promise<T> {
  const own = new AbortController();
  const abort = (): void => own.abort();
  signal.addEventListener('abort', abort);
  if (signal.aborted) abort();
  try {
    const content = Array.isArray(body)
      ? { body: joined(body), headers: { 'content-type': 'application/json' } }
      : body && { body };
    const sent = client[body ? 'post' : 'get'](path, { ...content, signal: own.signal }).asResponse();
    // An SDK that is looking for credentials does not heed its signal.
    return await read(await unlessAborted(sent, signal).catch((error) => Promise.reject(failureOf(error))));
  } catch (error) {
    abort();
    throw error;
  } finally {
    signal.removeEventListener('abort', abort);
  }
}

/** The `data` of a JSON answer, as the model and embedding routes give it. */
export function fetchList<Item>(client: SdkClient, path: string, payload: Payload): Promise<Item[]> {
  return exchange(client, path, payload, async (response) => {
    const body: unknown = await response.json().catch(() => undefined);
    const list = Array.isArray(body) ? body : (body as { data?: unknown } | undefined)?.data;
    if (!Array.isArray(list)) throw new Failure('not-found', `its answer to ${path} is not a list`);
    return list;
  });
}

import { messageOf } from '@cadre/protocol';
import { Failure } from '../calls/failure.ts';
import type { Answered, Payload } from './transport.ts';

/** What both vendors' clients offer. They supply the address, the version and the authentication. */
export interface SdkClient {
  get(path: string, options: object): { asResponse(): Promise<Response> };
  post(path: string, options: object): { asResponse(): Promise<Response> };
}

const JSON_BODY = { 'content-type': 'application/json' };

export async function send(client: SdkClient, path: string, payload: Payload): Promise<Answered> {
  const fetchOptions = { payload };
  try {
    const sent = payload.body
      ? client.post(path, { headers: JSON_BODY, fetchOptions })
      : client.get(path, { fetchOptions });
    return (await sent.asResponse()) as unknown as Answered;
  } catch (error) {
    // The SDKs wrap what the transport throws.
    const { cause } = error as Error;
    if (cause instanceof Failure) throw cause;
    if (error instanceof Failure) throw error;
    throw new Failure(/timed out/i.test(messageOf(error)) ? 'transient' : 'rejected', messageOf(error));
  }
}

/** The `data` of a JSON answer, as the model and embedding routes give it. */
export async function fetchList<Item>(client: SdkClient, path: string, payload: Payload): Promise<Item[]> {
  const response = await send(client, path, payload);
  const body = await response
    .text()
    .then(JSON.parse)
    .catch(() => undefined);
  const list: unknown = Array.isArray(body) ? body : body?.data;
  if (!Array.isArray(list)) throw new Failure('not-found', `its answer to ${path} is not a list`);
  return list;
}

import { StringDecoder } from 'node:string_decoder';
import { messageOf } from '@cadre/protocol';
import { createParser } from 'eventsource-parser';
import type { RawAnswer } from '../adapter.ts';
import { Failure } from '../calls/failure.ts';
import type { StreamReader } from './format.ts';

function feed(reader: StreamReader, data: string): void {
  let event: unknown;
  try {
    event = JSON.parse(data);
  } catch {
    throw new Failure('transient', 'it sent an event that is not JSON');
  }
  try {
    reader.read(event as never);
  } catch (error) {
    throw error instanceof TypeError ? new Failure('transient', 'it sent an event of an unknown shape') : error;
  }
}

/** Ends at the last event, without waiting for the server to close. */
async function readEvents(body: ReadableStream<Uint8Array>, reader: StreamReader, heard: () => void): Promise<void> {
  let isDone = false;
  const parser = createParser({
    onEvent: ({ data }) => {
      if (data && data !== '[DONE]') feed(reader, data);
      isDone ||= data === '[DONE]' || reader.state === 'closed';
    },
  });
  const chunks = body.getReader();
  const decoder = new StringDecoder();
  while (!isDone) {
    const { value } = await chunks.read().catch((error: unknown) => {
      if (reader.state !== 'open') return { value: undefined };
      throw error instanceof Failure ? error : new Failure('transient', messageOf(error));
    });
    if (!value) break;
    heard();
    parser.feed(decoder.write(value));
  }
  // Some servers leave out the blank line after their last event.
  if (reader.state === 'open') parser.feed('\n\n');
}

/** Reads a reply to its end. One that stops short is a failure, never an answer. */
export async function readReply(response: Response, reader: StreamReader, heard: () => void): Promise<RawAnswer> {
  const type = response.headers.get('content-type') ?? '';
  if (type.includes('html')) throw new Failure('not-found', 'it answered with a web page');
  if (type.startsWith('application/json')) feed(reader, await response.text().catch(() => ''));
  else if (response.body) await readEvents(response.body, reader, heard);
  if (reader.state === 'open') throw new Failure('transient', 'the stream ended before the reply did');
  return reader.finish();
}

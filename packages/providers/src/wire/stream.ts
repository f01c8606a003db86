import { createParser } from 'eventsource-parser';
import type { RawAnswer } from '../adapter.ts';
import { Failure } from '../calls/failure.ts';
import type { StreamReader } from './format.ts';
import { type Answered, connectionFailure } from './transport.ts';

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

/** Resolves at the last event, without waiting for the server to close. */
function readEvents({ stream, url }: Answered, reader: StreamReader, heard: () => void): Promise<void> {
  return new Promise((resolve, reject) => {
    const parser = createParser({
      onEvent: ({ data }) => {
        if (data && data !== '[DONE]') feed(reader, data);
        if (data === '[DONE]' || reader.state === 'closed') resolve();
      },
    });
    const take = (text: string): void => {
      try {
        parser.feed(text);
      } catch (error) {
        reject(error);
        stream.destroy();
      }
    };
    stream.setEncoding('utf8').on('data', heard).on('data', take);
    stream.on('end', () => {
      // Some servers leave out the blank line after their last event.
      if (reader.state === 'open') take('\n\n');
      resolve();
    });
    stream.on('error', (error) =>
      reader.state === 'open' ? reject(connectionFailure(error, new URL(url).host)) : resolve(),
    );
  });
}

/** Reads a reply to its end. One that stops short is a failure, never an answer. */
export async function readReply(response: Answered, reader: StreamReader, heard: () => void): Promise<RawAnswer> {
  const type = response.stream.headers['content-type'] ?? '';
  if (type.includes('html')) {
    response.stream.destroy();
    throw new Failure('not-found', 'it answered with a web page');
  }
  if (type.startsWith('application/json')) feed(reader, await response.text().catch(() => ''));
  else await readEvents(response, reader, heard);
  if (reader.state === 'open') throw new Failure('transient', 'the stream ended before the reply did');
  return reader.finish();
}

import { closeSync, constants, createReadStream, openSync, readdirSync, readSync, statSync } from 'node:fs';
import type { Location } from './boundary.ts';
import { listing } from './listing.ts';
import { explained, refusal } from './refusal.ts';

const WINDOW_BYTES = 90_000;
const NEWLINE = 10;

export function isBinary(bytes: Buffer): boolean {
  return bytes.subarray(0, 8000).includes(0);
}

/** Up to `limit` lines from the 1-based line `offset`. Only one window of the file is ever in memory. */
export async function readLines(
  { source: absolute, relative }: Location,
  offset: number,
  limit: number,
): Promise<string> {
  const stats = explained(relative, () => statSync(absolute));
  if (stats.isDirectory()) return explained(relative, () => listFolder(absolute, relative));
  if (!stats.isFile()) throw refusal(`${relative} is a pipe, socket or device. Only files can be read.`);
  if (stats.size === 0) return `${relative} is empty.`;
  const windowAt = (position: number): Buffer => explained(relative, () => readWindow(absolute, position, stats.size));
  const first = windowAt(0);
  if (isBinary(first)) return `${relative} is binary or UTF-16 (${stats.size} bytes), so it cannot be shown as text.`;
  const start = offset > 1 ? await findLine({ absolute, relative }, offset) : 0;
  const window = start > 0 ? windowAt(start) : first;
  const { end, lines } = wholeLines(window, limit, start + window.length >= stats.size);
  const text = new TextDecoder().decode(window.subarray(0, end || window.length)).replaceAll('\r\n', '\n');
  if (lines === 0) return `${text}\n[Line ${offset} is too long and was cut. The next is offset ${offset + 1}.]`;
  if (start + end >= stats.size) return text;
  return `${text}[Lines ${offset}-${offset + lines - 1}${lines < limit ? ', cut to fit' : ''}. Use offset ${offset + lines} for more.]`;
}

function readWindow(path: string, position: number, size: number): Buffer {
  const buffer = Buffer.allocUnsafe(Math.max(0, Math.min(WINDOW_BYTES, size - position)));
  const file = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    return buffer.subarray(0, readSync(file, buffer, 0, buffer.length, position));
  } finally {
    closeSync(file);
  }
}

function wholeLines(window: Buffer, limit: number, reachesEnd: boolean): { end: number; lines: number } {
  let end = 0;
  let lines = 0;
  while (lines < limit && end < window.length) {
    const next = window.indexOf(NEWLINE, end) + 1;
    if (next === 0 && !reachesEnd) break;
    end = next || window.length;
    lines += 1;
  }
  return { end, lines };
}

/** The byte at which a line begins. */
async function findLine(
  { absolute, relative }: Pick<Location, 'absolute' | 'relative'>,
  wanted: number,
): Promise<number> {
  let position = 0;
  let lines = 0;
  let atLineStart = true;
  for await (const chunk of createReadStream(absolute, { highWaterMark: 1 << 20 }) as AsyncIterable<Buffer>) {
    for (let index = 0; index < chunk.length; ) {
      if (atLineStart && ++lines === wanted) return position + index;
      const next = chunk.indexOf(NEWLINE, index) + 1;
      atLineStart = next > 0;
      index = next || chunk.length;
    }
    position += chunk.length;
  }
  throw refusal(`${relative} ends at line ${lines}. Use a smaller offset.`);
}

function listFolder(absolute: string, relative: string): string {
  const entries = readdirSync(absolute, { withFileTypes: true }).filter(({ name }) => name !== '.git');
  const names = entries.map((entry) => (entry.isDirectory() ? `${entry.name}/` : entry.name)).sort();
  if (names.length === 0) return `${relative} is an empty folder.`;
  return `${relative} is a folder:\n${listing(names, 'Use glob to see the rest.')}`;
}

import { isUtf8 } from 'node:buffer';
import { existsSync, readdirSync, statSync } from 'node:fs';
import { setImmediate as yieldTurn } from 'node:timers/promises';
import type { Attachment, Trace } from '@cadre/protocol';
import { readBytes } from '../disk/system.ts';
import { maskedAtEnds } from '../secrets/mask.ts';
import type { Location } from './boundary.ts';
import { listing } from './listing.ts';
import { mediaOf } from './media.ts';
import { explained, refusal } from './refusal.ts';
import { asUtf8 } from './utf16.ts';
import { versionOf } from './version.ts';

export const LARGEST_MB = 32;
const LONGEST_PAGE = 90_000;
/** For the notices, and for masks that are longer than their secrets. */
const SHARE_OF_ROOM = 0.9;
const CHUNK_BYTES = 1 << 20;
const SNIFFED_BYTES = 8000;
const NEWLINE = 10;
const NOT_UTF8 =
  '[This file is not UTF-8. Each \uFFFD stands for bytes that edit_file keeps, if you edit around them.]';

export interface Reading {
  /** The first line, from 1. */
  offset?: number;
  limit?: number;
  /** The byte of that line to begin at, from 1. */
  column?: number;
  numbered?: boolean;
  /** How many characters the model can be shown. */
  room?: number;
  secrets?(): string[];
}

export interface Page {
  text: string;
  attachments?: Attachment[];
  /** What it shows of which version, unless that is no file or one too large for a tool to write. */
  seen?: Trace['seen'];
}

interface Shown extends Omit<Page, 'seen'> {
  /** Its bytes, unless those are all. */
  part?: { start: number; end: number; size: number };
}

interface Content {
  size: number;
  at(position: number, length: number): Buffer;
}

export function isBinary(bytes: Buffer): boolean {
  return bytes.subarray(0, SNIFFED_BYTES).includes(0);
}

/** As much of a file as fits the room, and where to go on. A file that is too large to edit is never in memory as a whole. */
export async function readPage({ absolute, source, relative }: Location, reading: Reading): Promise<Page> {
  const stats = explained(relative, () => statSync(source));
  if (stats.isDirectory()) return { text: explained(relative, () => listFolder([source, absolute], relative)) };
  // That is how a layer says that the checkout's file was deleted.
  if (stats.isCharacterDevice() && stats.rdev === 0) throw refusal(`${relative} does not exist: it was deleted.`);
  if (!stats.isFile()) throw refusal(`${relative} is a pipe, socket or device. Only files can be read.`);
  const { size } = stats;
  const at = (position: number, length: number): Buffer =>
    explained(relative, () => readBytes(source, position, Math.min(length, size - position)));
  const whole = size <= LARGEST_MB << 20 ? at(0, size) : undefined;
  const { part, ...page } = await show(whole ? inMemory(asUtf8(whole)) : { size, at }, relative, reading);
  return whole ? { ...page, seen: { path: relative, fingerprint: versionOf(whole), part } } : page;
}

async function show(content: Content, relative: string, reading: Reading): Promise<Shown> {
  const { size, at } = content;
  if (size === 0) return { text: `${relative} is empty.` };
  const media = mediaOf(relative, size, (length) => at(0, length));
  if (media) return { text: `${relative} (${media.mediaType}, ${size} bytes)`, attachments: [media] };
  if (isBinary(at(0, SNIFFED_BYTES))) return { text: `${relative} is binary (${size} bytes), so it cannot be shown.` };
  const offset = Math.max(1, reading.offset ?? 1);
  const start = (await findLine(content, offset, relative)) + Math.max(1, reading.column ?? 1) - 1;
  if (start >= size) throw refusal(`${relative} ends before that column.`);
  return pageAt(content, start, { ...reading, offset });
}

function inMemory(bytes: Buffer): Content {
  return { size: bytes.length, at: (position, length) => bytes.subarray(position, position + length) };
}

function pageAt({ size, at }: Content, start: number, reading: Reading & { offset: number }): Shown {
  const { offset, limit = Number.POSITIVE_INFINITY, column = 1, numbered, room = LONGEST_PAGE } = reading;
  const budget = Math.floor(Math.min(LONGEST_PAGE, room * SHARE_OF_ROOM));
  const window = at(start, budget);
  const perLine = numbered ? String(offset + budget).length + 1 : 0;
  let length = 0;
  let lines = 0;
  while (lines < limit && length < window.length) {
    const next = window.indexOf(NEWLINE, length) + 1 || (start + window.length >= size ? window.length : 0);
    if (next === 0 || (lines > 0 && next + lines * perLine > budget)) break;
    length = next;
    lines += 1;
  }
  // A line that is longer than the page is cut before its last character, which may be incomplete.
  if (lines === 0)
    length = Math.max(
      1,
      window.findLastIndex((byte) => byte >> 6 !== 0b10),
    );

  const bytes = window.subarray(0, length);
  const decoded = new TextDecoder().decode(bytes).replaceAll('\r\n', '\n');
  const plain = lines === 0 || column > 1 ? maskedAtEnds(decoded, reading.secrets?.() ?? []) : decoded;
  const text = numbered
    ? plain
        .split(/(?<=\n)/)
        .map((line, index) => `${offset + index}\t${line}`)
        .join('')
    : plain;
  const end = start + length;
  const onward =
    lines === 0
      ? `[Line ${offset} goes on. Use offset ${offset} and column ${column + length} for more.]`
      : `[Lines ${offset}-${offset + lines - 1}${lines < limit ? ', cut to fit' : ''}. Use offset ${offset + lines} for more.]`;
  const notices = [...(column > 1 || isUtf8(bytes) ? [] : [NOT_UTF8]), ...(end < size ? [onward] : [])];
  return {
    text: notices.length > 0 ? [text.replace(/\n$/, ''), ...notices].join('\n') : text,
    ...((start > 0 || end < size) && { part: { start, end, size } }),
  };
}

/** The byte at which a line begins. */
async function findLine({ size, at }: Content, wanted: number, name: string): Promise<number> {
  if (wanted === 1) return 0;
  let lines = 0;
  let atLineStart = true;
  for (let position = 0; position < size; position += CHUNK_BYTES) {
    const chunk = at(position, CHUNK_BYTES);
    for (let index = 0; index < chunk.length; ) {
      if (atLineStart && ++lines === wanted) return position + index;
      const next = chunk.indexOf(NEWLINE, index) + 1;
      atLineStart = next > 0;
      index = next || chunk.length;
    }
    await yieldTurn();
  }
  throw refusal(`${name} ends at line ${lines}. Use a smaller offset.`);
}

/** Of a shared folder's two halves, the later covers the earlier. */
function listFolder(folders: string[], relative: string): string {
  const all = [...new Set(folders)]
    .filter(existsSync)
    .flatMap((folder) => readdirSync(folder, { withFileTypes: true }));
  const entries = [...new Map(all.map((entry) => [entry.name, entry])).values()].filter(
    (entry) => entry.name !== '.git' && !entry.isCharacterDevice(),
  );
  const names = entries.map((entry) => (entry.isDirectory() ? `${entry.name}/` : entry.name)).sort();
  if (names.length === 0) return `${relative} is an empty folder.`;
  return `${relative} is a folder:\n${listing(names, 'Use glob to see the rest.')}`;
}

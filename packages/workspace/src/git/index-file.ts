import { createHash } from 'node:crypto';
import { stampOf, statOf } from '../disk/entries.ts';
import { readBytes } from '../disk/system.ts';

// The layout is that of gitformat-index(5), version 4.
const HEADER_BYTES = 12;
const STAT_BYTES = 40;
const FLAG_BYTES = 2;
const SHA1_BYTES = 20;
const MORE_BYTES_FOLLOW = 128;

/** Where an entry has its ctime and its mtime, each in seconds and nanoseconds, and its inode. */
const FIELDS = { ctime: 0, ctimeNs: 4, mtime: 8, mtimeNs: 12, inode: 20 };
const NUMBERS_PER_FILE = 3;

/** What git notes of some files, to know later that they are unchanged. */
export interface Stamps {
  /** Of them all, in seconds. */
  mtime: number;
  /** For each in turn: its ctime in seconds and nanoseconds, and its inode. */
  numbers: string[];
}

/** Changes whenever the index does. Its last bytes are a checksum. */
export function versionOfIndex(file: string): string {
  const stats = statOf(file);
  const checksum = stats && readBytes(file, Math.max(0, Number(stats.size) - SHA1_BYTES), SHA1_BYTES);
  return `${stampOf(stats)} ${checksum?.toString('hex')}`;
}

/**
 * Makes the index of a fresh checkout that of an exact copy, whose files have these stamps. Git would read
 * every file to be sure, which takes as long as the copying did.
 */
export function restamped(original: Buffer, idBytes: number, { mtime, numbers }: Stamps): Buffer {
  if (original.readUInt32BE(4) !== 4 || original.readUInt32BE(8) * NUMBERS_PER_FILE !== numbers.length)
    throw new Error('The index is not that of these files.');
  const index = Buffer.from(original);
  const view = new DataView(index.buffer, index.byteOffset);
  const text = original.toString('latin1');
  let at = HEADER_BYTES;
  for (let next = 0; next < numbers.length; next += NUMBERS_PER_FILE) {
    view.setUint32(at + FIELDS.ctime, Number(numbers[next]));
    view.setUint32(at + FIELDS.ctimeNs, Number(numbers[next + 1]));
    view.setUint32(at + FIELDS.mtime, mtime);
    view.setUint32(at + FIELDS.mtimeNs, 0);
    view.setUint32(at + FIELDS.inode, Number(numbers[next + 2]));
    // A path is given as how much to drop from the one before, in a number of variable width, and what to add.
    at += STAT_BYTES + idBytes + FLAG_BYTES;
    while (view.getUint8(at) >= MORE_BYTES_FOLLOW) at++;
    at = text.indexOf('\0', at + 1) + 1;
  }
  const hash = createHash(idBytes === SHA1_BYTES ? 'sha1' : 'sha256').update(index.subarray(0, -idBytes));
  hash.digest().copy(index, index.length - idBytes);
  return index;
}

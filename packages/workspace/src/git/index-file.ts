import { createHash } from 'node:crypto';
import { lstatSync } from 'node:fs';
import { pace } from '../disk/walk.ts';

// The layout is that of gitformat-index(5), version 4.
const HEADER_BYTES = 12;
const STAT_BYTES = 40;
const FLAG_BYTES = 2;
const SHA1_BYTES = 20;
const BILLION = 1_000_000_000n;

/**
 * Makes the index of a fresh checkout that of an exact copy, in `directory`. Git would read every file to be sure, which
 * takes as long as the copying did.
 */
export async function restamped(original: Buffer, idBytes: number, directory: string): Promise<Buffer> {
  if (original.readUInt32BE(4) !== 4) throw new Error('The index is not of version 4.');
  const index = Buffer.from(original);
  const path = Buffer.alloc(Buffer.byteLength(directory) + 1 + 4096);
  let length = path.write(`${directory}/`);
  for (let left = index.readUInt32BE(8), entry = HEADER_BYTES; left > 0; left--) {
    // A path is given as how much to drop from the one before, and what to add.
    const [dropped, added] = numberAt(index, entry + STAT_BYTES + idBytes + FLAG_BYTES);
    const end = index.indexOf(0, added);
    length += index.copy(path, length - dropped, added, end) - dropped;
    const { ctimeNs, mtimeNs, dev, ino } = lstatSync(path.subarray(0, length), { bigint: true });
    const stamp = [ctimeNs / BILLION, ctimeNs % BILLION, mtimeNs / BILLION, mtimeNs % BILLION, dev, ino];
    for (const value of stamp) entry = index.writeUInt32BE(Number(BigInt.asUintN(32, value)), entry);
    entry = end + 1;
    await pace();
  }
  const hash = createHash(idBytes === SHA1_BYTES ? 'sha1' : 'sha256').update(index.subarray(0, -idBytes));
  hash.digest().copy(index, index.length - idBytes);
  return index;
}

/** One of git's numbers of variable width, and where it ends. */
function numberAt(bytes: Buffer, start: number): [value: number, end: number] {
  for (let at = start, value = 0; ; value++) {
    const byte = bytes.readUInt8(at++);
    value = value * 128 + (byte & 127);
    if (byte < 128) return [value, at];
  }
}

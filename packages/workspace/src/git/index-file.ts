import { createHash } from 'node:crypto';
import { stampOf, statOf } from '../disk/entries.ts';
import { readBytes } from '../disk/system.ts';

// The layout is that of gitformat-index(5), version 4.
const HEADER_BYTES = 12;
const STAT_BYTES = 40;
const FLAG_BYTES = 2;
const SHA1_BYTES = 20;
const MORE_BYTES_FOLLOW = 128;

/** An entry begins with these: ctime and mtime, each in seconds and nanoseconds, the device and the inode. */
const STAMP_FIELDS = 6;

/** Changes whenever the index does. Its last bytes are a checksum. */
export function versionOfIndex(file: string): string {
  const stats = statOf(file);
  const checksum = stats && readBytes(file, Math.max(0, Number(stats.size) - SHA1_BYTES), SHA1_BYTES);
  return `${stampOf(stats)} ${checksum?.toString('hex')}`;
}

/**
 * Makes the index of a fresh checkout that of an exact copy, whose files have these `stamps`, in order. Git would read
 * every file to be sure, which takes as long as the copying did.
 */
export function restamped(original: Buffer, idBytes: number, stamps: string[]): Buffer {
  if (original.readUInt32BE(4) !== 4 || original.readUInt32BE(8) !== stamps.length)
    throw new Error('The index is not that of these files.');
  const index = Buffer.from(original);
  const view = new DataView(index.buffer, index.byteOffset);
  let at = HEADER_BYTES;
  for (const stamp of stamps) {
    const fields = stamp.split(/[ .]/, STAMP_FIELDS);
    for (let field = 0; field < STAMP_FIELDS; field++) view.setUint32(at + 4 * field, Number(fields[field]));
    // A path is given as how much to drop from the one before, in a number of variable width, and what to add.
    at += STAT_BYTES + idBytes + FLAG_BYTES;
    while (view.getUint8(at) >= MORE_BYTES_FOLLOW) at++;
    at = index.indexOf(0, at + 1) + 1;
  }
  const hash = createHash(idBytes === SHA1_BYTES ? 'sha1' : 'sha256').update(index.subarray(0, -idBytes));
  hash.digest().copy(index, index.length - idBytes);
  return index;
}

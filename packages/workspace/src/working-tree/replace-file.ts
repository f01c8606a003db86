import { readdirSync, readFileSync, readlinkSync, renameSync, rmdirSync, unlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import { onDisk, parentsOf } from '../disk/encoding.ts';
import { copyEntry, entryAt, fileAt, makeParents, obstacleTo, remove, stampOf, statOf } from '../disk/entries.ts';

/** `changed`: somebody saved the file meanwhile. `obstructed`: something that no snapshot holds is in its way. */
export type Replaced = 'done' | 'changed' | 'obstructed';

/** Makes `path` in `directory` what it is in `source`, in one step, provided that its file still has `stamp`. */
export async function replaceFile(directory: string, path: string, source: string, stamp: string): Promise<Replaced> {
  const target = onDisk(directory, path);
  const unchanged = (): boolean => stampOf(fileAt(directory, path)) === stamp;
  if (!fileAt(source, path)) {
    if (!unchanged()) return 'changed';
    if (fileAt(directory, path)) unlinkSync(target);
    removeEmptyParents(directory, path);
    return 'done';
  }
  if (obstacleTo(directory, path)) return 'obstructed';
  if (statOf(target)?.isDirectory() && !removeIfEmpty(target)) return 'obstructed';
  await makeParents(directory, path);
  const temporary = onDisk(directory, temporaryFor(path));
  await copyEntry(onDisk(source, path), temporary);
  // Nothing is awaited between the check and the rename.
  if (unchanged()) {
    renameSync(temporary, target);
    return 'done';
  }
  unlinkSync(temporary);
  return 'changed';
}

export async function removeTemporary(directory: string, path: string): Promise<void> {
  if (!entryAt(directory, temporaryFor(path))) return;
  await remove(onDisk(directory, temporaryFor(path)));
  removeEmptyParents(directory, path);
}

export function sameFile(one: string, other: string, path: string): boolean {
  const [a, b] = [fileAt(one, path), fileAt(other, path)];
  if (!a || !b) return a === b;
  if (a.size !== b.size || a.isFile() !== b.isFile()) return false;
  const read = (folder: string): Buffer =>
    a.isFile() ? readFileSync(onDisk(folder, path)) : readlinkSync(onDisk(folder, path), 'buffer');
  return read(one).equals(read(other));
}

function temporaryFor(path: string): string {
  return `${dirname(path)}/.cadre-landing.tmp`;
}

function removeEmptyParents(directory: string, path: string): void {
  for (const parent of parentsOf(path).reverse()) {
    const folder = onDisk(directory, parent);
    if (!entryAt(directory, parent)?.isDirectory() || readdirSync(folder).length > 0) return;
    rmdirSync(folder);
  }
}

/** Removes a folder that holds nothing but empty folders. */
function removeIfEmpty(folder: Buffer): boolean {
  const inside = readdirSync(folder, 'buffer').map((name) => Buffer.concat([folder, Buffer.from('/'), name]));
  if (!inside.every((entry) => statOf(entry)?.isDirectory() && removeIfEmpty(entry))) return false;
  rmdirSync(folder);
  return true;
}

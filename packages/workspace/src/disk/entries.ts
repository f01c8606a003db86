import {
  type BigIntStats,
  existsSync,
  lstatSync,
  mkdirSync,
  type PathLike,
  readFileSync,
  renameSync,
  writeFileSync,
} from 'node:fs';
import { constants, copyFile, lstat, mkdir, readlink, rm, symlink } from 'node:fs/promises';
import { dirname } from 'node:path';
import { onDisk, parentsOf } from './encoding.ts';

/** The clock that dates files lags the true one by up to this. */
export const CLOCK_TICK_MS = 20;

export function statOf(path: PathLike): BigIntStats | undefined {
  return lstatSync(path, { bigint: true, throwIfNoEntry: false });
}

/** What is at `path`, seen as git sees it: nothing lies beyond a link. */
export function entryAt(directory: string, path: string): BigIntStats | undefined {
  const reachable = parentsOf(path).every((parent) => statOf(onDisk(directory, parent))?.isDirectory());
  return reachable ? statOf(onDisk(directory, path)) : undefined;
}

/** The file or link at `path`. */
export function fileAt(directory: string, path: string): BigIntStats | undefined {
  const entry = entryAt(directory, path);
  return entry?.isFile() || entry?.isSymbolicLink() ? entry : undefined;
}

/** Changes whenever the file does. */
export function stampOf(stats: BigIntStats | undefined): string {
  return stats ? `${stats.ino} ${stats.size} ${stats.mtimeNs} ${stats.ctimeNs}` : 'absent';
}

/** The file or link that stands where `path` needs a folder. */
export function obstacleTo(directory: string, path: string): string | undefined {
  return parentsOf(path).find((parent) => statOf(onDisk(directory, parent))?.isDirectory() === false);
}

export async function makeParents(directory: string, path: string): Promise<void> {
  await mkdir(onDisk(directory, dirname(path)), { recursive: true });
}

/** Copies a file with its mode, or a link as a link, to a free path. */
export async function copyEntry(from: Buffer, to: Buffer): Promise<void> {
  if ((await lstat(from)).isSymbolicLink()) await symlink(await readlink(from, 'buffer'), to);
  else await copyFile(from, to, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE);
}

export function remove(path: PathLike): Promise<void> {
  return rm(path, { recursive: true, force: true });
}

export function makePrivateFolder(folder: string): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
}

export function readRecord<T>(file: string): T | undefined {
  return existsSync(file) ? (JSON.parse(readFileSync(file, 'utf8')) as T) : undefined;
}

/** Replaces the file in one step, so that a crash leaves the old record or the new. */
export function writeRecord(file: string, record: object): void {
  makePrivateFolder(dirname(file));
  writeFileSync(`${file}.${process.pid}`, JSON.stringify(record));
  renameSync(`${file}.${process.pid}`, file);
}

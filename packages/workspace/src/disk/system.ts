import { execFile } from 'node:child_process';
import { closeSync, constants, existsSync, openSync, readFileSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { remove } from './entries.ts';

const OUT_OF_REACH = ['ENOENT', 'ENOTDIR', 'EISDIR', 'ESRCH', 'EACCES', 'EPERM'];

const codeOf = (error: unknown): string => (error as NodeJS.ErrnoException).code ?? '';

/** Undefined where the file is missing or another user's. */
export function unlessOutOfReach<T>(operation: () => T): T | undefined {
  try {
    return operation();
  } catch (error) {
    if (OUT_OF_REACH.includes(codeOf(error))) return undefined;
    throw error;
  }
}

export function readIfPresent(path: string): string {
  return unlessOutOfReach(() => readFileSync(path, 'utf8')) ?? '';
}

/** In a process of its own, since Node's `rm` would queue every other file operation behind it. */
export async function removeLarge(...paths: string[]): Promise<void> {
  // Tests and Go's module cache leave read-only folders behind.
  const script = 'rm -rf -- "$@" 2>/dev/null || { chmod -R u+rwX "$@"; rm -rf -- "$@"; }';
  if (paths.length > 0) await promisify(execFile)('sh', ['-c', script, 'sh', ...paths]);
}

/** Also removes the read-only folders that test suites leave behind. */
export function removeTree(folder: string): Promise<void> {
  return remove(folder).catch(() => removeLarge(folder));
}

/** Passes over the folders that npm puts on the path, since agents can write those. */
export function findProgram(name: string, path = ''): string | undefined {
  const folders = path.split(':').filter((folder) => folder.startsWith('/') && !folder.includes('/node_modules/'));
  return folders.map((folder) => join(folder, name)).find(existsSync);
}

/** Follows no link, and waits for no pipe. */
export function readBytes(path: string, position: number, length: number): Buffer {
  const buffer = Buffer.allocUnsafe(Math.max(0, length));
  const file = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    return buffer.subarray(0, readSync(file, buffer, 0, buffer.length, position));
  } finally {
    closeSync(file);
  }
}

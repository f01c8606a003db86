import { closeSync, constants, existsSync, openSync, readFileSync, readSync } from 'node:fs';
import { join } from 'node:path';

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

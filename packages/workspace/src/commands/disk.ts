import { execFile } from 'node:child_process';
import { existsSync, readFileSync, rmdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';

const OUT_OF_REACH = ['ENOENT', 'ENOTDIR', 'EISDIR', 'ESRCH', 'EACCES', 'EPERM'];
const IN_USE = ['ENOTEMPTY', 'EEXIST', 'EBUSY'];

const codeOf = (error: unknown): string => (error as NodeJS.ErrnoException).code ?? '';

/** Empty for a file that is missing or another user's. */
export function readIfPresent(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch (error) {
    if (OUT_OF_REACH.includes(codeOf(error))) return '';
    throw error;
  }
}

export function removeIfEmpty(folder: string): void {
  try {
    rmdirSync(folder);
  } catch (error) {
    if (![...OUT_OF_REACH, ...IN_USE].includes(codeOf(error))) throw error;
  }
}

/** Also removes the read-only folders that test suites leave behind. */
export async function removeTree(folder: string): Promise<void> {
  const remove = (): Promise<void> => rm(folder, { recursive: true, force: true, maxRetries: 2 });
  await remove().catch(async () => {
    await new Promise((resolve) => execFile('chmod', ['-R', 'u+rwX', folder], resolve));
    await remove();
  });
}

/** Passes over the folders that npm puts on the path, since agents can write those. */
export function findProgram(name: string, path = ''): string | undefined {
  const folders = path.split(':').filter((folder) => folder.startsWith('/') && !folder.includes('/node_modules/'));
  return folders.map((folder) => join(folder, name)).find(existsSync);
}

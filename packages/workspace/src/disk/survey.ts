import { type Dirent, existsSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setImmediate as yieldTurn } from 'node:timers/promises';
import { isSensitiveName, PROTECTED_NAMES } from './names.ts';

export const MOST_FOLDERS = 20_000;
export const FOLDERS_PER_TURN = 200;
/** Installed packages and build output are large, and their key files are public certificates and fixtures. */
const INSTALLED = ['node_modules', 'site-packages', '__pycache__'];
const MARKS_OF_INSTALLED = ['CACHEDIR.TAG', 'pyvenv.cfg'];

export function isInstalled(folder: string): boolean {
  return INSTALLED.includes(basename(folder)) || MARKS_OF_INSTALLED.some((name) => existsSync(join(folder, name)));
}

/** What agents may not write, and the files that hold secrets, in the folders nearest to the roots. */
export async function survey(
  roots: string[],
  mostFolders = MOST_FOLDERS,
): Promise<{ protectedPaths: string[]; sensitive: string[] }> {
  const found = { protectedPaths: [] as string[], sensitive: [] as string[] };
  const folders = new Set(roots);
  let visited = 0;
  for (const folder of folders) {
    const entries = entriesOf(folder);
    if (!roots.includes(folder) && entries.some(({ name }) => MARKS_OF_INSTALLED.includes(name))) continue;
    for (const entry of entries) {
      const { name } = entry;
      if (PROTECTED_NAMES.includes(name.toLowerCase())) found.protectedPaths.push(join(folder, name));
      if (!entry.isDirectory()) {
        if (isSensitiveName(name)) found.sensitive.push(join(folder, name));
      } else if (name !== '.git' && !INSTALLED.includes(name) && folders.size < mostFolders) {
        folders.add(`${folder}/${name}`);
      }
    }
    if (++visited % FOLDERS_PER_TURN === 0) await yieldTurn();
  }
  return found;
}

export function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    // A folder that has just gone, or is closed to this user, is out of the command's reach too.
    return [];
  }
}

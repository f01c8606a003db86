import { type Dirent, existsSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setImmediate as yieldTurn } from 'node:timers/promises';
import { isSensitiveName, PROTECTED_NAMES } from './names.ts';
import { Recent } from './recent.ts';
import { statIfReachable } from './walk.ts';

export const MOST_FOLDERS = 20_000;
export const FOLDERS_PER_TURN = 200;
/** Installed packages and build output are large, and their key files are public certificates and fixtures. */
const INSTALLED = ['node_modules', 'site-packages', '__pycache__'];
const MARKS_OF_INSTALLED = ['CACHEDIR.TAG', 'pyvenv.cfg'];

/** Some file systems date a change to the nearest two seconds, so a second one could get the date of the first. */
const SETTLED_MS = 2500;

/** The entries of a folder that a survey cares for, and the folder's stamp if no change can leave that as it is. */
interface Look {
  stamp: string | undefined;
  entries: Dirent[];
}

/** By root, then by folder. Every command is preceded by a survey, and few folders change between two. */
const earlierLooks = new Recent<Map<string, Look>>(16);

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
  const looks = await earlierLooks.get(roots.join('\0'), async () => new Map());
  let visited = 0;
  for (const folder of folders) {
    const look = lookAt(folder, looks.get(folder));
    looks.set(folder, look);
    const { entries } = look;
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
  if (looks.size > MOST_FOLDERS) looks.clear();
  return found;
}

function lookAt(folder: string, earlier: Look | undefined): Look {
  const stats = statIfReachable(folder);
  const isSettled = stats?.isDirectory() && stats.ctimeMs < Date.now() - SETTLED_MS;
  const stamp = stats && isSettled ? `${stats.ino} ${stats.ctimeMs}` : undefined;
  if (stamp && stamp === earlier?.stamp) return earlier;
  const entries = entriesOf(folder);
  // One that seems empty may only have been out of reach for now.
  return { stamp: entries.length > 0 ? stamp : undefined, entries: entries.filter(isOfInterest) };
}

function isOfInterest(entry: Dirent): boolean {
  const { name } = entry;
  return (
    entry.isDirectory() ||
    isSensitiveName(name) ||
    PROTECTED_NAMES.includes(name.toLowerCase()) ||
    MARKS_OF_INSTALLED.includes(name)
  );
}

export function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    // A folder that has just gone, or is closed to this user, is out of the command's reach too.
    return [];
  }
}

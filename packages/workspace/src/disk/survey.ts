import { type Dirent, existsSync, readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setImmediate as yieldTurn } from 'node:timers/promises';
import { isMixedName, isSensitiveName, MAY_HOLD_SECRETS, PROTECTED_NAMES } from './names.ts';
import { Recent } from './recent.ts';
import { statIfReachable } from './walk.ts';

export const MOST_FOLDERS = 20_000;
export const FOLDERS_PER_TURN = 200;
/** Installed packages and build output are large, and their key files are public certificates and fixtures. */
const INSTALLED = ['node_modules', 'site-packages', '__pycache__'];
const MARKS_OF_INSTALLED = ['CACHEDIR.TAG', 'pyvenv.cfg'];

/** Some file systems date a change to the nearest two seconds, so a second one could get the date of the first. */
const SETTLED_MS = 2500;

/** The names in one folder that a survey cares for. */
interface Look {
  /** The folder's, if no change can leave that as it is. */
  stamp: string | undefined;
  isMarkedInstalled: boolean;
  protectedNames: string[];
  sensitive: string[];
  mixed: string[];
  subfolders: string[];
}

interface Findings {
  /** What agents may not write. */
  protectedPaths: string[];
  /** The files that hold secrets. */
  sensitive: string[];
  /** Those that may have some among other settings. */
  mixed: string[];
}

/** By root, then by folder. Every command is preceded by a survey, and few folders change between two. */
const earlierLooks = new Recent<Map<string, Look>>(16);

export function isInstalled(folder: string): boolean {
  return INSTALLED.includes(basename(folder)) || MARKS_OF_INSTALLED.some((name) => existsSync(join(folder, name)));
}

/** Of the folders nearest to the roots. */
export async function survey(roots: string[], mostFolders = MOST_FOLDERS): Promise<Findings> {
  const found: Findings = { protectedPaths: [], sensitive: [], mixed: [] };
  const folders = new Set(roots);
  const looks = await earlierLooks.get(roots.join('\0'), async () => new Map());
  let visited = 0;
  for (const folder of folders) {
    const look = lookAt(folder, looks.get(folder));
    looks.set(folder, look);
    if (!roots.includes(folder) && look.isMarkedInstalled) continue;
    for (const name of look.protectedNames) found.protectedPaths.push(join(folder, name));
    for (const name of look.sensitive) found.sensitive.push(join(folder, name));
    for (const name of look.mixed) found.mixed.push(join(folder, name));
    for (const name of look.subfolders) if (folders.size < mostFolders) folders.add(`${folder}/${name}`);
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
  const namesWhere = (test: (entry: Dirent) => boolean): string[] => entries.filter(test).map(({ name }) => name);
  const suspects = namesWhere((entry) => MAY_HOLD_SECRETS.test(`/${entry.name}`) && !entry.isDirectory());
  return {
    // One that seems empty may only have been out of reach for now.
    stamp: entries.length > 0 ? stamp : undefined,
    isMarkedInstalled: entries.some(({ name }) => MARKS_OF_INSTALLED.includes(name)),
    protectedNames: namesWhere(({ name }) => PROTECTED_NAMES.includes(name.toLowerCase())),
    sensitive: suspects.filter(isSensitiveName),
    mixed: suspects.filter(isMixedName),
    subfolders: namesWhere((entry) => entry.isDirectory() && entry.name !== '.git' && !INSTALLED.includes(entry.name)),
  };
}

export function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    // A folder that has just gone, or is closed to this user, is out of the command's reach too.
    return [];
  }
}

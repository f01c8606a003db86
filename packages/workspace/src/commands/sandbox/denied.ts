import { basename, join } from 'node:path';
import { setImmediate as yieldTurn } from 'node:timers/promises';
import { globMatcher } from '../../disk/globs.ts';
import { entriesOf, FOLDERS_PER_TURN, isInstalled, MOST_FOLDERS } from '../../disk/survey.ts';

const NOT_FILES = ['/proc', '/sys', '/dev'];

/** The outermost files and folders that the globs cover. A relative glob is looked for under each of `tops`. */
export async function findDenied(globs: string[], tops: string[]): Promise<string[]> {
  if (globs.length === 0) return [];
  const { default: picomatch } = await import('picomatch');
  const inside = globs.filter((glob) => !glob.startsWith('/'));
  const outside = globs
    .filter((glob) => glob.startsWith('/'))
    .map((each) => {
      const { base, glob } = picomatch.scan(each, { unescape: true });
      return ['', '**'].includes(glob) ? [base] : search(base || '/', [glob]);
    });
  return (await Promise.all([...tops.map((top) => search(top, inside)), ...outside])).flat();
}

async function search(top: string, globs: string[]): Promise<string[]> {
  const ways = globs.flatMap(waysTo);
  const [isDenied, isNamed, isOnTheWay] = await Promise.all([
    globMatcher(globs, { nocase: true }),
    globMatcher(
      ways.filter((way) => !way.endsWith('**')),
      { nocase: true },
    ),
    globMatcher(ways, { nocase: true }),
  ]);
  const isWorthALook = (path: string): boolean =>
    isNamed(path) || (isOnTheWay(path) && basename(path) !== '.git' && !isInstalled(join(top, path)));
  const found: string[] = [];
  const folders = globs.length > 0 ? [''] : [];
  for (const [visited, folder] of folders.entries()) {
    for (const entry of entriesOf(join(top, folder))) {
      const path = join(folder, entry.name);
      if (NOT_FILES.includes(join(top, path))) continue;
      if (isDenied(path)) found.push(join(top, path));
      else if (entry.isDirectory() && folders.length < MOST_FOLDERS && isWorthALook(path)) folders.push(path);
    }
    if ((visited + 1) % FOLDERS_PER_TURN === 0) await yieldTurn();
  }
  return found;
}

/** Globs for the folders above what this one matches. */
function waysTo(glob: string): string[] {
  const names = glob.split('/').slice(0, -1);
  const open = names.findIndex((name) => /\*\*|\{[^}]*$/.test(name));
  const steps = open < 0 ? names : [...names.slice(0, open), '**'];
  return steps.map((_, at) => steps.slice(0, at + 1).join('/'));
}

import { posix } from 'node:path';

const SIDE_FOLDER = /(^|\/)_*(docs?|examples?|samples?|templates?|tests?|testdata|fixtures?|vendor|src\/it)_*(\/|$)/i;

export function folderOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf('/')));
}

/** The folder itself, then each one above it up to the root. */
export function upFrom(folder: string): string[] {
  return folder ? [folder, ...upFrom(folderOf(folder))] : [''];
}

/** Where a manifest is more likely to be material than something to install from. */
export function isSideFolder(folder: string): boolean {
  return SIDE_FOLDER.test(folder);
}

/** The nearest folder above whose member globs take this one in. A glob that begins with `!` leaves out. */
export function workspaceOf(folder: string, membersOf: (root: string) => string[]): string | undefined {
  return upFrom(folder)
    .slice(1)
    .find((root) => {
      const matching = membersOf(root).filter((glob) => matches(folder, posix.join(root, glob.replace(/^!/, ''))));
      return matching.length > 0 && !matching.some((glob) => glob.startsWith('!'));
    });
}

const WILDCARDS: Record<string, string> = { '**/': '(.*/)?', '*': '[^/]*', '?': '[^/]', '{': '(', ',': '|', '}': ')' };

function matches(folder: string, glob: string): boolean {
  const pattern = posix.join(glob, '/').replace(/\*\*\/|\W/g, (sign) => WILDCARDS[sign] ?? `\\${sign}`);
  try {
    return new RegExp(`^(${pattern})$`).test(`${folder}/`);
  } catch {
    return false;
  }
}

import { lstatSync, readlinkSync, realpathSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';

export function isWithin(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder.endsWith('/') ? folder : `${folder}/`);
}

/** The same place under `to`, for a path under `from`. Any other path stays. */
export function moved(path: string, from: string, to: string): string {
  return isWithin(from, path) ? to + path.slice(from.length) : path;
}

/** The text with each path under `from` moved under `to`. */
export function withPathsMoved(text: string, from: string, to: string): string {
  if (!text.includes(from)) return text;
  const literal = (path: string): string => path.replace(/[^\w/]/g, '\\$&');
  // `to` may itself begin with `from`, and is then left as it is.
  const either = [from, to]
    .sort((a, b) => b.length - a.length)
    .map(literal)
    .join('|');
  return text.replace(new RegExp(`(?<![\\w.-]{3})(?:${either})(?![\\w.-])`, 'g'), () => to);
}

/** Where a path leads, or would lead once created: a dangling link is followed too. */
export function realPath(path: string, linksFollowed = 0): string {
  try {
    return realpathSync.native(path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT' || linksFollowed > 40) throw error;
  }
  const folder = realPath(dirname(path), linksFollowed);
  const entry = join(folder, basename(path));
  const isLink = lstatSync(entry, { throwIfNoEntry: false })?.isSymbolicLink();
  return isLink ? realPath(resolve(folder, readlinkSync(entry)), linksFollowed + 1) : entry;
}

/** As one word of a shell line. */
export function quoted(word: string): string {
  // A name before `=` would make an assignment of it.
  return /^(?![a-z_]\w*=)[\w./:@%+,=-]+$/i.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

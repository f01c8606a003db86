import { join } from 'node:path';
import { realPath } from '../files/paths.ts';
import type { Sources } from '../files/sources.ts';

const MAX_ENTRIES = 1000;

/** The Markdown files in and below a folder, in order, or the one file that `top` is. A link that leads back up is followed once. */
export function markdownFiles(top: string, sources: Sources): string[] {
  if (/\.md$/i.test(top) && sources.kind(top) === 'file') return [top];
  const files: string[] = [];
  const visited = new Set<string>();
  let entries = 0;
  const walk = (folder: string): void => {
    const names = sources.names(folder, 'warning');
    if (!names || visited.has(realPath(folder))) return;
    visited.add(realPath(folder));
    for (const path of names.map((name) => join(folder, name))) {
      if (++entries > MAX_ENTRIES) return;
      if (sources.kind(path) === 'folder') walk(path);
      else if (/\.md$/i.test(path)) files.push(path);
    }
  };
  walk(top);
  if (entries > MAX_ENTRIES) sources.findings.warn(top, `Only its first ${MAX_ENTRIES} entries are read.`);
  return files;
}

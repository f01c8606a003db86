import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { unlessOutOfReach } from '../disk/system.ts';
import type { Boundary } from './boundary.ts';

const MOST_OPENED = 200;
const NOT_SOURCE = /^(\.|__pycache__$|node_modules$|venv$|vendor$|target$|dist$|build$|coverage$)/;

/** The top of the file tree, a folder to a line, as deep as fits in `room` characters. */
export async function outline(boundary: Boundary, room: number): Promise<string> {
  const isVisible = await boundary.visibility();
  const lines: string[] = [];
  const folders = [''];
  let left = room;
  for (const folder of folders) {
    if (left < 20 || folders.indexOf(folder) === MOST_OPENED) break;
    const entries = (unlessOutOfReach(() => readdirSync(join(boundary.root, folder), { withFileTypes: true })) ?? [])
      .filter(({ name }) => name !== '.git' && isVisible(folder + name))
      .sort((a, b) => Number(b.isDirectory()) - Number(a.isDirectory()) || Number(a.name > b.name) - 0.5);
    const names = entries.map((entry) => (entry.isDirectory() ? `${entry.name}/` : entry.name));
    const whole = `${folder || './'}: ${names.join(' ')}`;
    // No folder below the top takes the room of all the others.
    const most = Math.min(left, room / (folder ? 4 : 2));
    const line =
      whole.length > most ? `${whole.slice(0, most).replace(/ \S*$/, '')} … (${names.length} in all)` : whole;
    lines.push(line);
    left -= line.length;
    for (const name of names)
      if (name.endsWith('/') && !NOT_SOURCE.test(name.slice(0, -1))) folders.push(folder + name);
  }
  return lines.sort().join('\n');
}

import { execFile, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync, renameSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { runSystemProgram } from './launcher.ts';
import { namesIn, statIfReachable } from './walk.ts';

// Tests and Go's module cache leave read-only folders behind.
const REMOVE = ['-c', 'rm -rf -- "$@" 2>/dev/null || { chmod -R u+rwX "$@"; rm -rf -- "$@"; }', 'sh'];
export const SET_ASIDE = '.removed-';

/** In a process of its own, since Node's `rm` would queue every other file operation behind it. */
export async function removeLarge(...paths: string[]): Promise<void> {
  if (paths.length > 0) await promisify(execFile)('sh', [...REMOVE, ...paths]);
}

/** Node would take several times as long over a few folders. What `rm` alone cannot remove goes too. */
export async function removeTree(...paths: string[]): Promise<void> {
  const present = paths.filter((path) => statIfReachable(path));
  if (present.length > 0)
    await runSystemProgram(['rm', '-rf', '--', ...present.map((path) => resolve(path))]).catch(() =>
      removeLarge(...present),
    );
}

/** Frees the folder's name at once. Nobody waits for its files to go, not even a process that is ending. */
export function removeLater(folder: string): void {
  if (!existsSync(folder)) return;
  const aside = folder + SET_ASIDE + randomUUID();
  renameSync(folder, aside);
  startRemoving([aside]);
}

/** Goes on with what `removeLater` had begun in `parent` when the machine stopped. */
export function resumeRemovals(parent: string): void {
  const left = namesIn(parent).filter((name) => name.includes(SET_ASIDE));
  if (left.length > 0) startRemoving(left.map((name) => join(parent, name)));
}

function startRemoving(paths: string[]): void {
  spawn('nice', ['sh', ...REMOVE, ...paths], { cwd: '/', detached: true, stdio: 'ignore' })
    // What stays is found by `resumeRemovals`.
    .on('error', () => undefined)
    .unref();
}

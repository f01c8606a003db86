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

/** Node's own `rm` takes several times as long, and queues every other file operation behind it. */
export async function removeTree(...paths: string[]): Promise<void> {
  const present = paths.filter((path) => statIfReachable(path)).map((path) => resolve(path));
  if (present.length === 0) return;
  // The second way is slower to start, but opens closed folders and needs no room on the disk.
  await runSystemProgram(['rm', '-rf', '--', ...present]).catch(() =>
    promisify(execFile)('sh', [...REMOVE, ...present]),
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

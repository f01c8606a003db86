import { lstatSync, readdirSync, type Stats } from 'node:fs';
import { basename, join } from 'node:path';
import { setImmediate as yieldTurn } from 'node:timers/promises';
import { unlessOutOfReach } from './system.ts';

const ENTRIES_PER_TURN = 1000;
let visited = 0;

/** Lets other work in now and then, during a walk with synchronous calls, which are several times quicker. */
export async function pace(): Promise<void> {
  if (++visited % ENTRIES_PER_TURN === 0) await yieldTurn();
}

/** Undefined for what has gone, or is closed to this user. */
export function statIfReachable(path: string): Stats | undefined {
  return unlessOutOfReach(() => lstatSync(path));
}

export function namesIn(folder: string): string[] {
  return unlessOutOfReach(() => readdirSync(folder)) ?? [];
}

/** Each of `paths` and all that lies in it, less what `skip` names. Links are not followed. */
export async function* walk(
  top: string,
  paths: string[],
  skip?: (name: string) => boolean,
): AsyncGenerator<[string, Stats]> {
  const left = [...paths];
  for (let path = left.pop(); path !== undefined; path = left.pop()) {
    const stats = skip?.(basename(path)) ? undefined : statIfReachable(join(top, path));
    if (!stats) continue;
    yield [path, stats];
    if (stats.isDirectory()) for (const name of namesIn(join(top, path))) left.push(`${path}/${name}`);
    await pace();
  }
}

/** Whether anything at or in `path` has changed at this time or later. */
export async function hasChanged(
  top: string,
  path: string,
  time: number,
  skip?: (name: string) => boolean,
): Promise<boolean> {
  for await (const [, { ctimeMs }] of walk(top, [path], skip)) if (ctimeMs >= time) return true;
  return false;
}

import { lstat, opendir } from 'node:fs/promises';
import { join } from 'node:path';

/** The file system's clock can lag the process's by a tick. */
const CLOCK_TICK_MS = 20;
const MAX_ENTRIES = 50_000;

/** For a folder that git does not track. It errs towards yes: also when the folder is too large to look through. */
export async function hasChangedSince(folder: string, time: number): Promise<boolean> {
  const isNewer = async (path: string): Promise<boolean> => (await lstat(path)).ctimeMs >= time - CLOCK_TICK_MS;
  const folders = [folder];
  let seen = 0;
  try {
    for (const parent of folders) {
      if (await isNewer(parent)) return true;
      for await (const entry of await opendir(parent)) {
        const path = join(parent, entry.name);
        if (entry.isDirectory()) folders.push(path);
        else if (++seen > MAX_ENTRIES || (await isNewer(path))) return true;
      }
    }
    return false;
  } catch {
    return true;
  }
}

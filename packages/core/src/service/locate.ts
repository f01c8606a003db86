import { realpathSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { CadreError } from '@cadre/protocol';
import { findCheckout } from '@cadre/workspace';
import type { Location, Services } from '../services.ts';

/** One spelling for each folder, however it was typed. */
export function realFolder({ places }: Services, path: string): string {
  const typed = resolve(/^~(\/|$)/.test(path) ? join(places.userHome, path.slice(1)) : path);
  try {
    if (statSync(typed).isDirectory()) return realpathSync.native(typed);
  } catch (cause) {
    throw new CadreError('invalid-input', `The folder ${JSON.stringify(typed)} does not exist or cannot be opened.`, {
      cause,
    });
  }
  throw new CadreError('invalid-input', `${JSON.stringify(typed)} is a file, not a folder.`);
}

export function locate(services: Services, cwd: string): Location {
  const project = realFolder(services, cwd);
  return { project, checkout: findCheckout(project) ?? project };
}

export function locateIfGiven(services: Services, cwd: string | undefined): Location | undefined {
  return cwd === undefined ? undefined : locate(services, cwd);
}

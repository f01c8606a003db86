import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { CadreError, type ResponseOf } from '@cadre/protocol';
import { realFolder } from '../host/locate.ts';
import type { Services } from '../host/services.ts';

const MAX_FOLDERS = 1000;

/** The folder that is typed; or else the one above it, with the part of a name that follows. */
function typedSoFar(services: Services, typed: string): { path: string; part: string } {
  try {
    return { path: realFolder(services, typed), part: '' };
  } catch {
    return { path: realFolder(services, dirname(typed)), part: basename(typed) };
  }
}

/** Those that begin with the part come first. Hidden ones must be asked for. */
function matching(names: string[], part: string): string[] {
  const placeIn = (name: string): number => name.toLowerCase().indexOf(part.toLowerCase());
  return names
    .filter((name) => placeIn(name) >= 0 && (part.startsWith('.') || !name.startsWith('.')))
    .sort((a, b) => Math.sign(placeIn(a)) - Math.sign(placeIn(b)));
}

export async function listFolders(services: Services, typed: string): Promise<ResponseOf<'GET /folders'>> {
  const { path, part } = typedSoFar(services, typed);
  const entries = await readdir(path, { withFileTypes: true }).catch((cause) => {
    throw new CadreError('invalid-input', `The folder ${path} cannot be read.`, { cause });
  });
  const names = entries.filter((entry) => entry.isDirectory()).map(({ name }) => name);
  const folders = matching(names, part)
    .slice(0, MAX_FOLDERS)
    .map((name) => ({ name, path: join(path, name), isRepository: existsSync(join(path, name, '.git')) }));
  return { path, parent: dirname(path) === path ? null : dirname(path), isPartial: part !== '', folders };
}

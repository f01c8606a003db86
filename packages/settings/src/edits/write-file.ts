import { randomUUID } from 'node:crypto';
import { chmodSync, mkdirSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { CadreError, messageOf } from '@cadre/protocol';
import { isInside, realPath } from '../files/paths.ts';

/** Has `build` make a file or folder under a hidden name, then gives it its real one. A link stays a link. */
export function placeAtomically(path: string, build: (draft: string) => void): void {
  const target = realPath(path);
  const draft = join(dirname(target), `.${randomUUID()}.tmp`);
  try {
    mkdirSync(dirname(target), { recursive: true });
    try {
      build(draft);
      renameSync(draft, target);
    } finally {
      rmSync(draft, { recursive: true, force: true });
    }
  } catch (cause) {
    throw new CadreError('invalid-config', `Cannot write ${path}: ${messageOf(cause)}`, { cause });
  }
}

/** A file that exists keeps its mode; a new one gets `mode`. */
export function writeAtomically(path: string, text: string, mode = 0o666): void {
  placeAtomically(path, (draft) => {
    const before = statSync(path, { throwIfNoEntry: false })?.mode;
    writeFileSync(draft, text, { mode: before ?? mode, flush: true });
    if (before !== undefined) chmodSync(draft, before);
  });
}

export function removeFile(path: string): void {
  try {
    rmSync(path, { force: true });
  } catch (cause) {
    throw new CadreError('invalid-config', `Cannot remove ${path}: ${messageOf(cause)}`, { cause });
  }
}

/** A repository could hold a link that turns an edit of its settings into an edit of the user's. */
export function assertStaysIn(project: string, file: string): void {
  if (isInside(realPath(project), realPath(file))) return;
  throw new CadreError('invalid-input', `${file} leads out of the project by a link. Edit ${realPath(file)} yourself.`);
}

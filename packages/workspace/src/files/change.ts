import { isUtf8 } from 'node:buffer';
import { hash } from 'node:crypto';
import { chmodSync, chownSync, mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { statIfReachable } from '../disk/walk.ts';
import type { Boundary, Location } from './boundary.ts';
import { type Edit, replace, rewrite } from './edit.ts';
import { isBinary, LARGEST_MB } from './read.ts';
import { explained, refusal } from './refusal.ts';
import { asUtf8, encodedLike } from './utf16.ts';
import { versionOf } from './version.ts';

/** A write that has been worked out but not made. */
export interface FileChange {
  relative: string;
  /** Of the new content. Stored before `apply`, it tells after a crash whether the change was made. */
  fingerprint: string;
  /** The file's version before, if it exists, and after. */
  versions: { before: string | undefined; after: string };
  /** The tool's result. */
  summary: string;
  apply(): Promise<void>;
}

export function planWrite(boundary: Boundary, path: string, content: string): FileChange {
  if (path.endsWith('/')) throw refusal(`${path} names a folder. Name a file; its folders are made for it.`);
  return plan(boundary, path, (before, name) => {
    const summary = `${before ? 'Wrote' : 'Created'} ${name}.`;
    if (!before || isBinary(before)) return { after: Buffer.from(content), summary };
    if (!isUtf8(before))
      throw refusal(
        `${name} is not UTF-8, and writing it whole would damage it. Change its ASCII parts with edit_file.`,
      );
    return { after: rewrite(before, content), summary };
  });
}

/** Makes the edits one after the other: all, or none. */
export function planEdits(boundary: Boundary, path: string, edits: Edit[]): FileChange {
  return plan(boundary, path, (before, name) => {
    if (!before) throw refusal(`${name} does not exist. Use write_file to create it.`);
    if (isBinary(before)) throw refusal(`${name} is binary, so it cannot be edited as text. Use a command.`);
    let [after, places] = [before, 0];
    for (const [index, edit] of edits.entries()) {
      const step = replace(after, edit, edits.length > 1 ? `${name} (edit ${index + 1}; none was made)` : name);
      [after, places] = [step.after, places + step.count];
    }
    return { after, summary: places > 1 ? `Edited ${name} in ${places} places.` : `Edited ${name}.` };
  });
}

/** Whether a change was made. Also clears the draft of one that a crash cut short. */
export function holds(location: Location, fingerprint: string): boolean {
  rmSync(draftOf(location.absolute, fingerprint), { force: true });
  const content = smallContentOf(location);
  return content !== undefined && fingerprintOf(content) === fingerprint;
}

function smallContentOf({ source }: Location): Buffer | undefined {
  const stats = statIfReachable(source);
  return stats?.isFile() && stats.size <= LARGEST_MB << 20 ? readFileSync(source) : undefined;
}

function plan(
  boundary: Boundary,
  path: string,
  change: (before: Buffer | undefined, name: string) => { after: Buffer; summary: string },
): FileChange {
  const location = boundary.locate(path, 'write');
  const { absolute, relative } = location;
  const before = contentOf(location);
  const { after: content, summary } = change(before && asUtf8(before), relative);
  const after = before ? encodedLike(before, content) : content;
  const fingerprint = fingerprintOf(after);
  const apply = async (): Promise<void> => {
    const now = contentOf(boundary.locate(path, 'write'));
    const isUnchanged = now && before ? now.equals(before) : now === before;
    if (!isUnchanged || boundary.locate(path, 'write').absolute !== absolute) {
      throw refusal(`${relative} has just been changed by someone else. Read it and try again.`);
    }
    explained(relative, () => swapIn(location, draftOf(absolute, fingerprint), after));
  };
  return {
    relative,
    fingerprint,
    versions: { before: before && versionOf(before), after: versionOf(after) },
    summary,
    apply,
  };
}

function contentOf({ source, relative }: Location): Buffer | undefined {
  return explained(relative, () => {
    const stats = statSync(source, { throwIfNoEntry: false });
    // A character device is how a layer says that the checkout's file was deleted.
    if (!stats || stats.isCharacterDevice()) return undefined;
    if (!stats.isFile()) throw refusal(`${relative} is a folder or a special file. Name a regular file.`);
    if (stats.size > LARGEST_MB << 20) throw refusal(`${relative} is over ${LARGEST_MB} MB. Change it with a command.`);
    return readFileSync(source);
  });
}

/** Synchronous, so that the draft exists for as short a time as it can. */
function swapIn({ absolute: path, source }: Location, draft: string, content: Buffer): void {
  const stats = statSync(source, { throwIfNoEntry: false });
  const old = stats?.isFile() ? stats : undefined;
  mkdirSync(dirname(path), { recursive: true });
  rmSync(draft, { force: true });
  try {
    writeFileSync(draft, content, { flag: 'wx', mode: old ? 0o600 : 0o666 });
    if (old && process.getuid?.() === 0) chownSync(draft, old.uid, old.gid);
    if (old) chmodSync(draft, old.mode);
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}

function draftOf(path: string, fingerprint: string): string {
  return join(dirname(path), `.cadre-${fingerprint.slice(0, 16)}.tmp`);
}

function fingerprintOf(content: Buffer): string {
  return hash('sha256', content);
}

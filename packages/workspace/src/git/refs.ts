import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { CadreError, type Work } from '@cadre/protocol';
import { parentsOf } from '../disk/encoding.ts';
import { remove } from '../disk/entries.ts';
import { findGitDir } from './checkout.ts';
import type { Git } from './git.ts';
import type { NewCommit, Objects } from './objects.ts';
import { differences, headCommit, reversed } from './trees.ts';

/** Release 0.1.0 also pinned work that was on its way in, as a draft. */
const KINDS = ['held', 'landed', 'draft'] as const;
export type PinKind = 'held' | 'landed';

export interface Pinned {
  ref: string;
  /** The same change, between trees that the user's repository holds. */
  work: Work;
}

const LANDED_LIFE_SECONDS = 30 * 24 * 60 * 60;

/** Keeps each work, by its id, as two commits on HEAD: the files that it touches as they were, and as it leaves them. */
export async function pin(objects: Objects, kind: PinKind, works: [id: string, Work][]): Promise<Pinned[]> {
  const { git } = objects;
  const refOf = (id: string): string => `refs/cadre/${kind}/${id}`;
  const [rows, head, earlier] = await Promise.all([
    Promise.all(works.map(async ([id, work]) => ({ ref: refOf(id), commits: await commitsFor(git, id, work) }))),
    headCommit(git),
    refsOf(
      git,
      works.map(([id]) => id),
    ),
  ]);
  const outdated = earlier.filter((each) => !rows.some(({ ref }) => ref === each));
  const trees = await objects.publish(rows, head?.id, outdated);
  return works.map(([id, work], at) => {
    const [ref, base, tree] = [refOf(id), trees[2 * at], trees[2 * at + 1]];
    if (!base || !tree) throw new CadreError('workspace-error', `Git did not store ${ref}. Check it with git fsck.`);
    return { ref, work: { ...work, base, tree } };
  });
}

async function commitsFor(git: Git, id: string, work: Work): Promise<NewCommit[]> {
  const changes = await differences(git, work);
  // Snapshots hold a submodule as plain files, so its link must make way for those that the work touches.
  const folders = [...new Set(changes.flatMap(({ path }) => parentsOf(path)))];
  const links = folders.filter((folder) => findGitDir(join(git.directory, folder))).map((path) => ({ path }));
  return [
    { message: `Before change ${id}`, changes: [...links, ...reversed(changes)] },
    { message: `Change ${id}`, changes },
  ];
}

export async function refsOf(git: Git, ids: string[]): Promise<string[]> {
  const refs = ids.flatMap((id) => KINDS.map((kind) => `refs/cadre/${kind}/${id}`));
  const found = (await git.text(['for-each-ref', '--format=%(refname)', ...refs])).split('\n');
  return refs.filter((ref) => found.includes(ref));
}

/** Landed work is kept for a time, for its diff and for undo. */
export function isExpired(seconds: number): boolean {
  return seconds < Date.now() / 1000 - LANDED_LIFE_SECONDS;
}

export async function expireLanded(objects: Objects): Promise<void> {
  const format = '--format=%(committerdate:unix) %(refname)';
  const listed = await objects.published.text(['for-each-ref', format, 'refs/cadre/landed/']);
  const expired = [...listed.matchAll(/^(\d+) (.+)$/gm)].filter(([, time]) => isExpired(Number(time)));
  await objects.deleteRefs(expired.map(([, , ref = '']) => ref));
}

/** Only a dead process of ours leaves a lock under `refs/cadre`. */
export async function clearRefLocks(commonDir: string): Promise<void> {
  for (const kind of KINDS) {
    const folder = join(commonDir, 'refs', 'cadre', kind);
    const names = existsSync(folder) ? readdirSync(folder) : [];
    await Promise.all(names.filter((name) => name.endsWith('.lock')).map((name) => remove(join(folder, name))));
  }
}

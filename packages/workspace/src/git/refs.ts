import { existsSync } from 'node:fs';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import type { Work } from '@cadre/protocol';
import { commonDirOf } from './checkout.ts';
import { remove } from './plumbing/disk.ts';
import { git } from './plumbing/git.ts';
import { commit } from './plumbing/trees.ts';

const KINDS = ['held', 'landed', 'draft'] as const;
export type KeptKind = (typeof KINDS)[number];

const LANDED_LIFE_SECONDS = 30 * 24 * 60 * 60;

export async function keep(root: string, kind: KeptKind, id: string, work: Work): Promise<string> {
  const ref = `refs/cadre/${kind}/${id}`;
  const [base, earlier] = await Promise.all([
    commit(root, work.base, undefined, `Before change ${id}`),
    refsOf(root, id),
  ]);
  await git(root, ['update-ref', ref, await commit(root, work.tree, base, `Change ${id}`)]);
  const outdated = earlier.filter((each) => each !== ref);
  await deleteRefs(root, outdated);
  return ref;
}

export async function forget(root: string, id: string): Promise<void> {
  await deleteRefs(root, await refsOf(root, id));
}

export async function expireLanded(root: string): Promise<void> {
  const listed = await git(root, ['for-each-ref', '--format=%(committerdate:unix) %(refname)', 'refs/cadre/landed/']);
  const oldest = Date.now() / 1000 - LANDED_LIFE_SECONDS;
  const expired = [...listed.matchAll(/^(\d+) (.+)$/gm)].filter(([, time]) => Number(time) < oldest);
  await deleteRefs(
    root,
    expired.map(([, , ref = '']) => ref),
  );
}

/** Only a dead process of ours leaves a lock under `refs/cadre`. */
export async function clearRefLocks(root: string): Promise<void> {
  for (const kind of KINDS) {
    const folder = join(commonDirOf(root), 'refs', 'cadre', kind);
    const names = existsSync(folder) ? await readdir(folder) : [];
    await Promise.all(names.filter((name) => name.endsWith('.lock')).map((name) => remove(join(folder, name))));
  }
}

async function refsOf(root: string, id: string): Promise<string[]> {
  const refs = KINDS.map((kind) => `refs/cadre/${kind}/${id}`);
  const found = (await git(root, ['for-each-ref', '--format=%(refname)', ...refs])).split('\n');
  return refs.filter((ref) => found.includes(ref));
}

async function deleteRefs(root: string, refs: string[]): Promise<void> {
  if (refs.length === 0) return;
  await git(root, ['update-ref', '-z', '--stdin'], { input: refs.flatMap((ref) => [`delete ${ref}`, '']) });
}

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Work } from '@cadre/protocol';
import { ignoredAmong } from '../ignored.ts';
import { copyEntry, entryAt, makeParents, obstacleTo, remove } from '../plumbing/disk.ts';
import { git, gitFields } from '../plumbing/git.ts';
import { onDisk } from '../plumbing/names.ts';
import { differences, editTree } from '../plumbing/trees.ts';
import type { Site } from './record.ts';

const INCLUDE_FILE = '.worktreeinclude';

/** The checkout's files that a `.worktreeinclude` names and git ignores. */
export async function findIncluded({ root, directory, claimedIndex }: Site): Promise<string[]> {
  const search = ['ls-files', '-z', '--', `:(glob)**/${INCLUDE_FILE}`];
  const used = existsSync(join(root, INCLUDE_FILE)) || (await gitFields(directory, search, { index: claimedIndex }))[0];
  if (!used) return [];
  const rules = ['--ignored', `--exclude-per-directory=${INCLUDE_FILE}`];
  const named = await gitFields(root, [
    'ls-files',
    '-z',
    '--others',
    ...rules,
    '--',
    ':(exclude,glob)**/node_modules/**',
  ]);
  const files = named.filter((path) => !path.endsWith('/'));
  return ignoredAmong(root, files);
}

/** Copies in those that the worktree has room for, and keeps the originals. */
export async function copyIncluded(site: Site, paths: string[]): Promise<void> {
  const { root, directory } = site;
  const included = paths.filter((path) => !obstacleTo(directory, path) && !entryAt(directory, path));
  const originals = originalsOf(site);
  site.update({ included });
  await remove(originals);
  for (const path of included) {
    await Promise.all([makeParents(originals, path), makeParents(directory, path)]);
    await copyEntry(onDisk(root, path), onDisk(originals, path));
    await copyEntry(onDisk(originals, path), onDisk(directory, path));
  }
}

/** No tree holds an included file until a writer edits it. Then the edit needs the original as its base. */
export async function withOriginals(site: Site, work: Work): Promise<Work> {
  const included = new Set(site.record().included);
  if (included.size === 0) return work;
  const changes = await differences(site.root, work);
  const input = changes.filter(({ path, before }) => !before && included.has(path)).map(({ path }) => path);
  if (input.length === 0) return work;
  const env = { GIT_WORK_TREE: originalsOf(site) };
  const base = await editTree(site.root, work.base, (index) =>
    git(site.root, ['update-index', '--add', '-z', '--stdin'], { index, input, env }),
  );
  return { ...work, base };
}

function originalsOf(site: Site): string {
  return join(site.state, 'originals');
}

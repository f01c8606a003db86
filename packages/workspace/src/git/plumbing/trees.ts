import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Work } from '@cadre/protocol';
import { remove } from './disk.ts';
import { git, gitBytes, gitFields } from './git.ts';

/** A file in a tree. */
export interface Entry {
  mode: string;
  id: string;
}

export interface Difference {
  path: string;
  before?: Entry;
  after?: Entry;
}

export interface Identity {
  name: string;
  email: string;
}

export const CADRE: Identity = { name: 'Cadre', email: 'cadre@localhost' };
const NO_FILE = '000000';
const MAX_DIFF_BYTES = 2_000_000;

const DIFFERENCES_KEPT = 4;

/** One landing asks for the same few differences several times. */
let latest: { key: string; found: Difference[] }[] = [];

export async function differences(root: string, work: Work): Promise<readonly Difference[]> {
  if (work.base === work.tree) return [];
  const key = `${work.base} ${work.tree} ${root}`;
  const known = latest.find((each) => each.key === key);
  if (known) return known.found;
  const fields = await gitFields(root, ['diff-tree', '-r', '-z', '--no-renames', work.base, work.tree]);
  const entry = (mode = NO_FILE, id = ''): Entry | undefined => (mode === NO_FILE ? undefined : { mode, id });
  const found: Difference[] = [];
  for (let at = 0; at < fields.length; at += 2) {
    const [oldMode, newMode, oldId, newId] = (fields[at] ?? '').slice(1).split(' ');
    found.push({ path: fields[at + 1] ?? '', before: entry(oldMode, oldId), after: entry(newMode, newId) });
  }
  latest = [{ key, found }, ...latest].slice(0, DIFFERENCES_KEPT);
  return found;
}

export async function changedFiles(root: string, work: Work): Promise<string[]> {
  return (await differences(root, work)).map(({ path }) => path);
}

export async function unifiedDiff(root: string, work: Work): Promise<string> {
  const args = ['diff-tree', '-r', '-p', '-M', work.base, work.tree];
  const diff = await gitBytes(root, args, { maxBytes: MAX_DIFF_BYTES });
  if (diff.length <= MAX_DIFF_BYTES) return diff.toString();
  const shown = diff.subarray(0, diff.lastIndexOf('\n', MAX_DIFF_BYTES) + 1);
  return `${shown}\n[The diff is cut here. For all of it: git diff ${work.base} ${work.tree}]\n`;
}

export async function filesOf(root: string, tree: string): Promise<Map<string, Entry>> {
  const lines = await gitFields(root, ['ls-tree', '-r', '-z', tree]);
  return new Map(
    lines.map((line) => {
      const tab = line.indexOf('\t');
      const [mode = '', , id = ''] = line.slice(0, tab).split(' ');
      return [line.slice(tab + 1), { mode, id }];
    }),
  );
}

/** `onto`, with `paths` as they are in `from`. */
export async function overlay(root: string, onto: string, from: string, paths: string[]): Promise<string> {
  const wanted = new Set(paths);
  const changes = (await differences(root, { base: onto, tree: from })).filter(({ path }) => wanted.has(path));
  if (changes.length === 0) return onto;
  return editTree(root, onto, (index) => setEntries(root, index, changes));
}

export function editTree(root: string, tree: string, edit: (index: string) => Promise<unknown>): Promise<string> {
  return withScratchFolder(async (folder) => {
    const index = join(folder, 'index');
    await git(root, ['read-tree', tree], { index });
    await edit(index);
    return git(root, ['write-tree'], { index });
  });
}

/** Gives each path its `after` state in the index. */
export async function setEntries(root: string, index: string, changes: Difference[]): Promise<void> {
  const input = changes.map(({ path, before, after }) => `${after?.mode ?? 0} ${(after ?? before)?.id}\t${path}`);
  await git(root, ['update-index', '-z', '--index-info'], { index, input });
}

export function commit(
  root: string,
  tree: string,
  parent: string | undefined,
  message: string,
  { name, email }: Identity = CADRE,
): Promise<string> {
  const env = { GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_COMMITTER_NAME: name, GIT_COMMITTER_EMAIL: email };
  return git(root, ['commit-tree', '--no-gpg-sign', ...(parent ? ['-p', parent] : []), '-m', message, tree], { env });
}

/** Undefined before the first commit. */
export async function headCommit(root: string): Promise<{ id: string; tree: string } | undefined> {
  const shown = await git(root, [
    'rev-list',
    '-1',
    '--ignore-missing',
    '--no-commit-header',
    '--format=%H %T',
    'HEAD',
    '--',
  ]);
  const [id, tree] = shown.split(' ');
  return id && tree ? { id, tree } : undefined;
}

export async function withScratchFolder<T>(job: (folder: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), 'cadre-git-'));
  try {
    return await job(folder);
  } finally {
    await remove(folder);
  }
}

import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Work } from '@cadre/protocol';
import { remove } from '../disk/entries.ts';
import type { Git } from './git.ts';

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

export interface Commit {
  id: string;
  tree: string;
}

const NO_FILE = '000000';
const MAX_DIFF_BYTES = 2_000_000;
const MOST_READ_BYTES = 50_000_000;
const MOST_PER_FILE = 100_000;
const DIFFERENCES_KEPT = 32;

/** One landing asks for the same few differences several times. */
const latest = new WeakMap<Git, { key: string; found: Difference[] }[]>();

export async function differences(git: Git, { base, tree }: Work): Promise<readonly Difference[]> {
  if (base === tree) return [];
  const key = `${base} ${tree}`;
  const known = latest.get(git)?.find((each) => each.key === key);
  if (known) return known.found;
  const found = await compare(git, ['diff-tree', '-r'], [base, tree]);
  latest.set(git, [{ key, found }, ...(latest.get(git) ?? [])].slice(0, DIFFERENCES_KEPT));
  return found;
}

/** What one of git's raw diffs lists. */
export async function compare(git: Git, command: string[], trees: string[] = []): Promise<Difference[]> {
  const fields = await git.fields([...command, '-z', '--no-renames', ...trees]);
  const entry = (mode = NO_FILE, id = ''): Entry | undefined => (mode === NO_FILE ? undefined : { mode, id });
  const found: Difference[] = [];
  for (let at = 0; at < fields.length; at += 2) {
    const [oldMode, newMode, oldId, newId] = (fields[at] ?? '').slice(1).split(' ');
    found.push({ path: fields[at + 1] ?? '', before: entry(oldMode, oldId), after: entry(newMode, newId) });
  }
  return found;
}

export async function changedFiles(git: Git, work: Work): Promise<string[]> {
  return (await differences(git, work)).map(({ path }) => path);
}

/** The new paths of the files that it moves, by their old ones. */
export async function renames(git: Git, { base, tree }: Work): Promise<Map<string, string>> {
  const fields = await git.fields(['diff-tree', '-r', '-z', '-M', '--name-status', '--diff-filter=R', base, tree]);
  return new Map(fields.flatMap((field, at) => (at % 3 === 1 ? [[field, fields[at + 1] ?? '']] : [])));
}

/** In a long one each large file is cut, so that a lockfile hides no other. */
export async function unifiedDiff(git: Git, { base, tree }: Work): Promise<string> {
  const diff = (await git.bytes(['diff-tree', '-r', '-p', '-M', base, tree], { maxBytes: MOST_READ_BYTES })).toString();
  if (diff.length <= MAX_DIFF_BYTES) return diff;
  const cut = (text: string, most: number, at: string): string =>
    text.length <= most
      ? text
      : `${text.slice(0, text.lastIndexOf(at, most) + 1)}[The diff is cut here. For all of it: git diff ${base} ${tree}]\n`;
  const files = diff.split(/^(?=diff --git )/m).map((file) => cut(file, MOST_PER_FILE, '\n'));
  return cut(files.join(''), MAX_DIFF_BYTES, '\ndiff --git ');
}

export async function filesOf(git: Git, tree: string): Promise<Map<string, Entry>> {
  const lines = await git.fields(['ls-tree', '-r', '-z', tree]);
  return new Map(
    lines.map((line) => {
      const tab = line.indexOf('\t');
      const [mode = '', , id = ''] = line.slice(0, tab).split(' ');
      return [line.slice(tab + 1), { mode, id }];
    }),
  );
}

/** The tree with each path in its `after` state. */
export async function withEntries(git: Git, tree: string, changes: readonly Difference[]): Promise<string> {
  return changes.length > 0 ? editTree(git, tree, (indexed) => setEntries(indexed, changes)) : tree;
}

/** The same differences, from `after` back to `before`. */
export function reversed(changes: readonly Difference[]): Difference[] {
  return changes.map(({ path, before, after }) => ({ path, before: after, after: before }));
}

export function editTree(git: Git, tree: string, edit: (indexed: Git) => Promise<unknown>): Promise<string> {
  return withScratchIndex(git, async (indexed) => {
    await indexed.text(['read-tree', tree]);
    await edit(indexed);
    return indexed.text(['write-tree']);
  });
}

/** Gives each path its `after` state in the index. */
export async function setEntries(indexed: Git, changes: readonly Difference[]): Promise<void> {
  await indexed.text(['update-index', '-z', '--index-info'], { input: changes.map(indexLine) });
}

export function indexLine({ path, before, after }: Difference): string {
  return `${after?.mode ?? 0} ${(after ?? before)?.id}\t${path}`;
}

/** Undefined before the first commit. */
export async function headCommit(git: Git): Promise<Commit | undefined> {
  const format = ['--no-commit-header', '--format=%H %T'];
  const [id, tree] = (await git.text(['rev-list', '-1', '--ignore-missing', ...format, 'HEAD', '--'])).split(' ');
  return id && tree ? { id, tree } : undefined;
}

/** HEAD's tree, which is empty before the first commit. */
export async function committedTree(git: Git): Promise<string> {
  return (await headCommit(git))?.tree ?? git.text(['mktree']);
}

export async function withScratchIndex<T>(git: Git, job: (indexed: Git, file: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), 'cadre-git-'));
  try {
    return await job(git.withIndex(join(folder, 'index')), join(folder, 'index'));
  } finally {
    await remove(folder);
  }
}

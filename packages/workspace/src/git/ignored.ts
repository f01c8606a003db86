import { mkdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import type { Work } from '@cadre/protocol';
import { gitDirOf } from './checkout.ts';
import { fileAt } from './plumbing/disk.ts';
import { git, gitFields } from './plumbing/git.ts';
import { differences, filesOf, overlay, withScratchFolder } from './plumbing/trees.ts';

/** Those of `paths` that the ignore rules in `directory` match, tracked or not. */
export async function ignoredAmong(
  directory: string,
  paths: string[],
  env?: Record<string, string>,
): Promise<string[]> {
  if (paths.length === 0) return [];
  // The prefix keeps a name that starts with a colon from being read as pathspec magic.
  const options = { input: paths.map((path) => `./${path}`), env, mayAnswerNo: true };
  const ignored = await gitFields(directory, ['check-ignore', '--no-index', '-z', '--stdin'], options);
  return ignored.map((path) => path.slice(2));
}

/**
 * Work that drops an ignore rule in the checkout seems to add the files that the rule hid. They are the user's:
 * an undo must not delete them, nor a branch publish them.
 */
export async function withoutRevealed(root: string, work: Work): Promise<Work> {
  const changes = await differences(root, work);
  if (!changes.some(({ path }) => isIgnoreFile(path))) return work;
  const added = changes.filter(({ path, before }) => !before && fileAt(root, path)).map(({ path }) => path);
  const [before, after] = await Promise.all([ignoredIn(root, work.base, added), ignoredIn(root, work.tree, added)]);
  const revealed = [...before].filter((path) => !after.has(path));
  return { ...work, tree: await overlay(root, work.tree, work.base, revealed) };
}

function isIgnoreFile(path: string): boolean {
  return basename(path) === '.gitignore';
}

function ignoredIn(root: string, tree: string, paths: string[]): Promise<Set<string>> {
  return withScratchFolder(async (scratch) => {
    const [index, rules] = [join(scratch, 'index'), join(scratch, 'rules')];
    const input = [...(await filesOf(root, tree)).keys()].filter(isIgnoreFile);
    await mkdir(rules);
    await git(root, ['read-tree', tree], { index });
    await git(root, ['checkout-index', `--prefix=${rules}/`, '-z', '--stdin'], { index, input });
    return new Set(await ignoredAmong(rules, paths, { GIT_DIR: gitDirOf(root), GIT_WORK_TREE: rules }));
  });
}

import {
  appendFileSync,
  copyFileSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { remove } from '../disk/entries.ts';
import { escapeGlob } from '../disk/globs.ts';
import { removeTree } from '../disk/removal.ts';
import { readIfPresent, unlessOutOfReach } from '../disk/system.ts';
import { together } from '../disk/together.ts';
import { findGitDir, headOf, OPERATIONS } from '../git/checkout.ts';
import type { Slot } from './record.ts';

/** What makes git answer for one working tree as it does: an unfinished merge, say, or a sparse checkout. */
const OF_WORKING_TREE = [
  ...Object.keys(OPERATIONS),
  ...[
    'MERGE_MSG',
    'MERGE_MODE',
    'ORIG_HEAD',
    'FETCH_HEAD',
    'REBASE_HEAD',
    'BISECT_START',
    'sequencer',
    'info/sparse-checkout',
  ],
];
const STASH_LOG = 'logs/refs/stash';
const OF_REPOSITORY = ['shallow', 'info/exclude', 'info/attributes', STASH_LOG];
/** These would send git back to the checkout, or look for refs in another form. */
const NOT_CARRIED = /^\s*(worktree|refstorage)\s*=.*$/gim;
const SHOW_STASH =
  'stash show --patch --binary --include-untracked --no-color --no-ext-diff --no-textconv --src-prefix=a/ --dst-prefix=b/'.split(
    ' ',
  );
const REFLOG_LINES = 200;
const FIRST_HEAD = 'first-head';
const FIRST_STASHES = 'first-stashes';
const NEW_COMMIT = /\t(commit|merge|cherry-pick|revert|rebase|am|pull)\b/;

/**
 * A worktree's own git folder: a copy of the checkout's HEAD, refs, index and settings, on its objects. Git answers
 * there as it does in the checkout, and nothing that a command does with git reaches the user's repository.
 */
export class GitView {
  readonly folder: string;
  /** A link to the checkout's objects, since their own path leads into the worktree for a sandboxed command. */
  readonly objects: string;
  readonly #slot: Slot;

  constructor(slot: Slot) {
    this.#slot = slot;
    this.folder = join(slot.state, 'git');
    this.objects = join(slot.state, 'objects');
  }

  /** Changes whenever a commit is made in it. */
  get commits(): number {
    return readIfPresent(join(this.folder, 'logs/HEAD')).split(NEW_COMMIT).length;
  }

  get head(): string {
    return readIfPresent(join(this.folder, 'HEAD')).trim();
  }

  /** The branch or commit that commands have left it on, if that is not where it began. */
  get switchedTo(): string | undefined {
    const { head } = this;
    const first = readIfPresent(join(this.folder, FIRST_HEAD)).trim();
    return first && head !== first ? head.replace('ref: refs/heads/', '') : undefined;
  }

  /** The commits that HEAD has been switched to, the latest first. */
  get arrivals(): string[] {
    const switches = readIfPresent(join(this.folder, 'logs/HEAD')).matchAll(/^\w+ ([0-9a-f]+) .*\tcheckout: /gm);
    return Array.from(switches, ([, commit = '']) => commit).reverse();
  }

  /** The entries that commands have added to the stash, and left there. */
  get stashes(): string[] {
    const theirs = stashesIn(join(this.folder, FIRST_STASHES));
    return stashesIn(join(this.folder, STASH_LOG)).filter((id) => !theirs.includes(id));
  }

  /** Saves those entries as patches that outlast it. Gives all that its work has left so, and does not hold after all. */
  async keepStashes(): Promise<string[]> {
    const { checkout, directory, record } = this.#slot;
    const work = record.filledFor ?? '';
    // The user's own settings apply, and none that a command has written here.
    const git = checkout.objects.published.with({ GIT_OBJECT_DIRECTORY: join(this.folder, 'objects') });
    for (const id of this.stashes) checkout.originals.keepPatch(work, id, await git.bytes([...SHOW_STASH, id]));
    const unapplied = (patch: string): Promise<string[]> =>
      checkout.git
        .in(directory)
        .text(['apply', '--reverse', '--check', patch])
        .then(
          () => [],
          () => [patch],
        );
    return (await Promise.all(checkout.originals.patchesOf(work).map(unapplied))).flat();
  }

  /** Name what commands have done with git that the user might take for done in the checkout. */
  get notes(): string[] {
    const { checkout, directory } = this.#slot;
    if (this.switchedTo) return [`It switched to ${this.switchedTo} in its worktree; the checkout has not switched.`];
    return !checkout.gitDir && existsSync(join(directory, '.git'))
      ? ['The .git folder that it made did not land.']
      : [];
  }

  /** For work on a branch, it is as if that were freshly checked out. Outside git, the worktree gets no `.git` either. */
  async renew(branch?: string): Promise<void> {
    const { checkout, directory } = this.#slot;
    const { gitDir, commonDir, git } = checkout;
    if (!gitDir) return this.remove();
    const [refs, head] = await together(
      git.text(['for-each-ref', '--format=%(objectname) %(refname) %(symref)']),
      branch ? Promise.resolve(`refs/heads/${branch}`) : headOf(git),
      this.remove(),
    );
    for (const name of ['refs/heads', 'objects/info', 'info']) mkdirSync(join(this.folder, name), { recursive: true });
    symlinkSync(join(commonDir, 'objects'), this.objects);
    this.#write('objects/info/alternates', this.objects);
    for (const name of ['HEAD', FIRST_HEAD]) this.#write(name, head.startsWith('refs/') ? `ref: ${head}` : head);
    this.#write('commondir', '.');

    this.#write('config', settingsOf(commonDir));
    this.#writeRefs(refs.split('\n').filter((line) => line && !line.includes(' refs/cadre/')));
    this.#copy(commonDir, OF_REPOSITORY);
    const stashes = readIfPresent(join(this.folder, STASH_LOG));
    if (stashes) this.#write(FIRST_STASHES, stashes);
    if (branch) await git.withIndex(join(this.folder, 'index')).text(['read-tree', head]);
    else this.#copyWorkingState(gitDir);
    writeFileSync(join(directory, '.git'), `gitdir: ${this.folder}\n`);
  }

  /** The sandbox hides these files. Git would take that for an edit, and `git reset --hard` would undo the user's own. */
  async passOver(secretFiles: string[]): Promise<void> {
    if (!this.#slot.checkout.gitDir || secretFiles.length === 0) return;
    appendFileSync(join(this.folder, 'info/exclude'), secretFiles.map((path) => `\n/${escapeGlob(path)}`).join(''));
    const git = this.#slot.checkout.git.nested('.').in(this.#slot.directory);
    const input = await git.fields(['--literal-pathspecs', 'ls-files', '-z', '--', ...secretFiles]);
    // A file in conflict cannot be marked, and is hidden all the same.
    if (input.length > 0)
      await git.text(['update-index', '--skip-worktree', '-z', '--stdin'], { input }).catch(() => '');
  }

  async remove(): Promise<void> {
    const { checkout, directory } = this.#slot;
    // Release 0.1.0 registered its worktrees in the user's repository.
    const registered = findGitDir(directory) ?? '';
    const isOurs = readIfPresent(join(registered, 'gitdir')).trim() === join(directory, '.git');
    if (isOurs && dirname(registered) === join(checkout.commonDir, 'worktrees')) await remove(registered);
    await removeTree(join(directory, '.git'), this.folder, this.objects);
  }

  #copyWorkingState(gitDir: string): void {
    this.#write('config.worktree', readIfPresent(join(gitDir, 'config.worktree')).replace(NOT_CARRIED, ''));
    this.#write(
      'logs/HEAD',
      readIfPresent(join(gitDir, 'logs/HEAD')).trimEnd().split('\n').slice(-REFLOG_LINES).join('\n'),
    );
    this.#copy(gitDir, [
      ...OF_WORKING_TREE,
      'index',
      ...readdirSync(gitDir).filter((name) => name.startsWith('sharedindex.')),
    ]);
  }

  #writeRefs(lines: string[]): void {
    const refs = lines.map((line) => line.split(' '));
    this.#write('packed-refs', refs.flatMap(([id, name, target]) => (target ? [] : `${id} ${name}`)).join('\n'));
    for (const [, name, target] of refs) if (name && target) this.#write(name, `ref: ${target}`);
  }

  #write(name: string, text: string): void {
    mkdirSync(dirname(join(this.folder, name)), { recursive: true });
    writeFileSync(join(this.folder, name), text && `${text}\n`);
  }

  #copy(from: string, names: string[]): void {
    for (const name of names.filter((each) => existsSync(join(from, each)))) {
      const [source, copy] = [join(from, name), join(this.folder, name)];
      mkdirSync(dirname(copy), { recursive: true });
      unlessOutOfReach(() =>
        statSync(source).isFile()
          ? copyFileSync(source, copy)
          : cpSync(source, copy, { recursive: true, dereference: true }),
      );
    }
  }
}

function stashesIn(log: string): string[] {
  return Array.from(readIfPresent(log).matchAll(/^\w+ ([0-9a-f]+) /gm), ([, id = '']) => id);
}

/** The checkout's settings. Hooks stay where an agent cannot write them, and nothing is cleaned up behind a command. */
function settingsOf(commonDir: string): string {
  const own = readIfPresent(join(commonDir, 'config')).replace(NOT_CARRIED, '');
  const hooks = `[core]\nhooksPath = ${JSON.stringify(join(commonDir, 'hooks'))}`;
  return [
    hooks,
    own,
    '[core]\nbare = false\nfsmonitor = false\nlogAllRefUpdates = true\n[gc]\nauto = 0\n[maintenance]\nauto = false',
  ].join('\n');
}

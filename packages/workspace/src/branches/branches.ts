import { CadreError, type Work } from '@cadre/protocol';
import { isAmong, parentsOf } from '../disk/encoding.ts';
import { fileAt } from '../disk/entries.ts';
import { headOf } from '../git/checkout.ts';
import type { Git } from '../git/git.ts';
import { committedTree, differences, headCommit } from '../git/trees.ts';
import type { UserGit } from '../git/user-git.ts';
import type { Checkout } from '../working-tree/checkout.ts';
import { changesOn, commitInCheckout, commitOn } from './commits.ts';
import { commitAt, commitsSince, contains, forkPoint, type LoggedCommit, workBetween, workSince } from './history.ts';
import { whereCheckedOut } from './move.ts';
import { fetchedRef, Remote } from './remote.ts';

/** A branch beside its base. */
export interface Survey {
  tip: string;
  /** All that it changes. */
  work: Work;
  commits: LoggedCommit[];
  /** How many commits of its base it lacks. */
  behind: number;
}

const SHORT_NAME = /^refs\/(?:heads|remotes\/[^/]+)\/(.*)/;
const USUAL_BASES = ['main', 'master', 'trunk', 'develop'];

/** The branches of a checkout's repository. */
export class Branches {
  readonly #checkout: Checkout;
  readonly #git: Git;
  readonly #withCredentials: UserGit;

  constructor(checkout: Checkout, withCredentials: UserGit) {
    if (!checkout.gitDir)
      throw new CadreError('conflict', `${checkout.root} is no git repository, so it has no branches.`);
    this.#checkout = checkout;
    this.#git = checkout.git;
    this.#withCredentials = withCredentials;
  }

  /** Those most recently committed to come first. */
  async names(): Promise<string[]> {
    const listed = await this.#git.text([
      'for-each-ref',
      '--sort=-committerdate',
      '--format=%(refname:lstrip=2)',
      'refs/heads',
    ]);
    return listed.split('\n').filter(Boolean);
  }

  async current(): Promise<string | undefined> {
    return /^refs\/heads\/(.*)/s.exec(await headOf(this.#git))?.[1];
  }

  /** The name, or the first like it that no branch has here or on a remote. */
  async freeName(wanted: string): Promise<string> {
    const refs = (await this.#git.text(['for-each-ref', '--format=%(refname)', 'refs/heads', 'refs/remotes'])).split(
      '\n',
    );
    const taken = refs.map((ref) => ref.match(SHORT_NAME)?.[1] ?? '');
    const stem = parentsOf(wanted).some((parent) => taken.includes(parent)) ? wanted.replaceAll('/', '-') : wanted;
    let name = stem;
    for (let count = 2; taken.some((each) => isAmong(each, new Set([name]))); count++) name = `${stem}-${count}`;
    return name;
  }

  remote(): Promise<Remote | undefined> {
    return Remote.of(this.#checkout, this.#withCredentials);
  }

  /** Makes the branch at `base`, or at HEAD, unless it exists here or was fetched. Gives what it is meant for. */
  async open(name: string, base?: string): Promise<string> {
    await this.#requireValid(name);
    const start = await this.#startAt(base);
    const [own, fetched] = [await commitAt(this.#git, `refs/heads/${name}`), await this.#tracked(name)];
    const earlier = own?.id ?? (base ? undefined : fetched[0]);
    if (!own) await this.#create(name, earlier ?? start);
    const names = await this.names();
    const named = base
      ? (await this.#git.text(['rev-parse', '--symbolic-full-name', '--verify', '--end-of-options', base])).match(
          SHORT_NAME,
        )?.[1]
      : ((earlier && USUAL_BASES.find((each) => each !== name && names.includes(each))) ?? (await this.current()));
    return named && named !== name ? named : (earlier ?? start);
  }

  /** Makes a branch with one commit for each piece of work: on the branch `from` while that exists, else on HEAD. */
  async createWith(name: string, pieces: { work: Work; message: string }[], from?: string | null): Promise<void> {
    await this.#requireValid(name);
    if (name === (await this.current()) || (await this.freeName(name)) !== name)
      throw new CadreError('conflict', `The branch name "${name}" is already taken. Choose another.`);
    let head = (from && (await commitAt(this.#git, `refs/heads/${from}`))) || (await headCommit(this.#git));
    for (const { work, message } of pieces) {
      const changes = await changesOn(this.#checkout, head?.tree ?? (await committedTree(this.#git)), [work]);
      head = await commitOn(this.#checkout, head, { changes, message });
    }
    await this.#create(name, head?.id ?? '');
  }

  /** Removes a branch that is still at this commit, unless it is checked out. True if it is gone. */
  async remove(name: string, commit: string): Promise<boolean> {
    if (await whereCheckedOut(this.#checkout, name)) return false;
    return (await this.#checkout.user.ask(['update-ref', '-d', `refs/heads/${name}`, commit])) !== undefined;
  }

  commitInCheckout(works: Work[], message: string): Promise<string> {
    return this.#checkout.files.turns.add(() => commitInCheckout(this.#checkout, works, message));
  }

  /** Where a base stands: here, on the remotes as the user last fetched them, and as Cadre did. */
  async tipsOf(base: string): Promise<string[]> {
    const revisions = [/^[0-9a-f]{40,}$/.test(base) ? base : `refs/heads/${base}`, fetchedRef(base)];
    const commits = await Promise.all(revisions.map((revision) => commitAt(this.#git, revision)));
    return [...new Set([...commits.flatMap((commit) => commit?.id ?? []), ...(await this.#tracked(base))])];
  }

  /** Undefined once the branch is gone. Without its base, it is compared with HEAD. */
  async survey(name: string, base: string): Promise<Survey | undefined> {
    const tip = (await commitAt(this.#git, `refs/heads/${name}`))?.id;
    if (!tip) return undefined;
    const tips = await this.tipsOf(base);
    const bases = tips.length > 0 ? tips : ['HEAD'];
    const [work, commits, missing] = await Promise.all([
      workSince(this.#git, tip, bases),
      commitsSince(this.#git, [tip], bases),
      commitsSince(this.#git, tips, [tip]),
    ]);
    return { tip, work, commits, behind: missing.length };
  }

  /**
   * A file as the branch has it, if the checkout has another version only because a third branch is checked out there.
   * The base's, and the user's uncommitted edits, stand.
   */
  async displacedFile(name: string, base: string, path: string): Promise<Buffer | undefined> {
    const git = this.#git;
    if ([name, base].includes((await this.current()) ?? '')) return undefined;
    const blobAt = (revision: string): Promise<string> =>
      git.text(['rev-parse', '-q', '--verify', `${revision}:${path}`], { mayAnswerNo: true });
    const [own, committed] = await Promise.all([blobAt(`refs/heads/${name}`), blobAt('HEAD')]);
    if (!own || own === committed) return undefined;
    const present = fileAt(git.directory, path) ? await git.text(['hash-object', '--', path]) : '';
    return present === committed ? git.bytes(['cat-file', 'blob', own]) : undefined;
  }

  commitsSince(commit: string, others: string[]): Promise<LoggedCommit[]> {
    return commitsSince(this.#git, [commit], others);
  }

  workSince(commit: string, others: string[]): Promise<Work> {
    return workSince(this.#git, commit, others);
  }

  contains(commit: string, earlier: string): Promise<boolean> {
    return contains(this.#git, commit, earlier);
  }

  /** What a merge of `commit` would bring to those others. A submodule's link is no file that Cadre could merge. */
  async incoming(commit: string, others: string[]): Promise<Work> {
    const work = await workSince(this.#git, commit, others);
    const moved = (await differences(this.#git, work)).find(({ before, after }) =>
      [before?.mode, after?.mode].includes('160000'),
    );
    if (moved) throw new CadreError('conflict', `The submodule ${moved.path} has moved. Merge this with git yourself.`);
    return work;
  }

  between(from: string, to: string): Promise<Work> {
    return workBetween(this.#git, from, to);
  }

  forkPoint(one: string, other: string): Promise<string | undefined> {
    return forkPoint(this.#git, one, [other]);
  }

  async wouldConflict(one: string, other: string): Promise<boolean> {
    const report = await this.#git.fields(
      ['merge-tree', '--write-tree', '-z', '--name-only', '--no-messages', one, other],
      { mayAnswerNo: true },
    );
    return report.slice(1).some(Boolean);
  }

  async #tracked(name: string): Promise<string[]> {
    const listed = await this.#git.text(['for-each-ref', '--format=%(objectname) %(refname:lstrip=3)', 'refs/remotes']);
    return listed.split('\n').flatMap((line) => (line.split(' ')[1] === name ? line.split(' ', 1) : []));
  }

  async #startAt(base: string | undefined): Promise<string> {
    const start = await commitAt(this.#git, base ?? 'HEAD');
    if (start) return start.id;
    throw new CadreError(
      'invalid-input',
      base
        ? `There is no branch or commit "${base}" to start from.`
        : 'This repository has no commit yet for a branch to start from.',
    );
  }

  async #requireValid(name: string): Promise<void> {
    const ref = `refs/heads/${name}`;
    const isValid =
      !/^-|^(HEAD|@)$|^refs\/|\0/.test(name) &&
      ref === (await this.#git.text(['check-ref-format', '--normalize', ref], { mayAnswerNo: true }));
    if (!isValid)
      throw new CadreError(
        'invalid-input',
        `"${name}" is not a valid branch name. Use letters, digits, - and /, with no spaces.`,
      );
  }

  async #create(name: string, commit: string): Promise<void> {
    const ref = `refs/heads/${name}`;
    await this.#checkout.user
      .run(`The branch ${name} could not be made.`, ['update-ref', '-m', 'branch: by Cadre', ref, commit, ''])
      // Two conversations may begin on it at once.
      .catch(async (error: unknown) => (await commitAt(this.#git, ref))?.id === commit || Promise.reject(error));
  }
}

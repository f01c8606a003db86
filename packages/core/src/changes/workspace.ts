import { join, relative } from 'node:path';
import { CadreError, type Work } from '@cadre/protocol';
import type { Settings } from '@cadre/settings';
import { deniedPaths, Files, isWithin, realPath, type Worktree } from '@cadre/workspace';
import type { Actor } from '../requests/actor.ts';
import { currentTask } from '../requests/states.ts';
import { Commands } from './commands.ts';
import type { Delivered } from './delivery.ts';
import { reviewBy } from './reviewers.ts';
import { sandboxFor } from './sandbox.ts';
import type { Targets } from './targets.ts';
import { describeChange } from './wording.ts';
import { Writing } from './writing.ts';

/** Where a run reads and writes: its target until it first changes something, and from then on a worktree. */
export class Workspace {
  readonly writing: Writing;
  readonly commands: Commands;
  readonly #actor: Actor;
  readonly #targets: Targets;
  /** Those that the user had trusted when the run began. */
  readonly #settings: Settings;
  /** Relative to the checkout. */
  readonly #project: string;
  #files: { worktree: Worktree | undefined; files: Files } | undefined;
  #readying: Promise<unknown> | undefined;
  /** A run that has begun on the checkout's files goes on reading those. */
  #hasNoWriterAbove = false;
  /** A reviewer's worktree, which holds the merged work. */
  #underReview: Promise<Worktree | undefined> | undefined;

  constructor(actor: Actor, targets: Targets, settings: Settings) {
    this.writing = new Writing(
      actor,
      targets,
      async () => (await sandboxFor(targets.around, settings))?.canLayer === true,
    );
    this.commands = new Commands({ actor, targets, settings, writing: this.writing, current: () => this.#current() });
    this.#actor = actor;
    this.#targets = targets;
    this.#settings = settings;
    this.#project = relative(actor.conversation.checkout, actor.conversation.project);
  }

  async files(): Promise<Files> {
    const worktree = await this.#current();
    if (!this.#files || this.#files.worktree !== worktree) this.#files = { worktree, files: this.#filesOf(worktree) };
    return this.#files.files;
  }

  /** The user's own, which need no wait for a worktree. */
  checkoutFiles(): Files {
    return this.#filesOf(undefined);
  }

  /** Those that its work is meant for. */
  async targetFiles(): Promise<Files> {
    return this.#actor.conversation.branch ? this.files() : this.checkoutFiles();
  }

  diff(work: Work): Promise<string> {
    return this.#targets.repository.diff(work);
  }

  /** Its files, once they are those of a worktree of its own. */
  async filesToChange(): Promise<Files> {
    await this.writing.worktree();
    return this.files();
  }

  /** Called before a file tool changes this path of the project. */
  async willWrite(inProject: string): Promise<void> {
    const path = join(this.#project, inProject);
    const worktree = await this.writing.act();
    const before = (await this.writing.change())?.progress;
    if (!before || before.written.includes(path)) return;
    // What git ignores is never committed.
    if (this.#actor.conversation.branch && (await worktree.leavesBehind(path))) return;
    if (before.written.length === 0) this.writing.stockForGate(before.base);
    const base = await worktree.withOriginal(before.base, path);
    await this.writing.update(({ progress, files }) => ({
      progress: { ...progress, written: [...progress.written, path], ...(base !== before.base && { base }) },
      files: [...new Set([...files, path])],
    }));
  }

  /** Brings the list of its changed files up to date with what commands have done. */
  async listChanges(): Promise<void> {
    const change = this.writing.hasBegun && !this.writing.held ? await this.writing.change() : undefined;
    const worktree = change && (await this.writing.worktree());
    if (!change || !(worktree?.slot.record.isUsed || worktree?.slot.record.worker)) return;
    const { base, written } = change.progress;
    const files = await this.#targets.repository.changedFiles({ base, tree: await worktree.files.snapshot(written) });
    await this.writing.update(() => ({ files }));
  }

  /** A colleague's specialists work for its worktree only if that holds something; else each is gated and lands by itself. */
  async beforeDelegating(): Promise<void> {
    const { id, parentId } = this.#actor.conversation;
    if (!this.writing.hasBegun) return;
    // The calls of one reply share this.
    this.#readying ??= this.writing
      .act()
      .then(
        () => parentId || this.#targets.hasCommand(id) || this.writing.finish((delivery) => delivery.dropIfEmpty()),
      );
    await this.#readying.finally(() => {
      this.#readying = undefined;
    });
  }

  /** Lands its work, holds it, or sends it back by mail. */
  async deliver(): Promise<Delivered> {
    if (await this.writing.remindOfStash()) return 'sent-back';
    return this.writing.finish(async (delivery, { progress }) => {
      const blocked = (await currentTask(this.#actor.store.read, this.#actor.conversation.id))?.blocked;
      if (blocked || progress.isOnlyRead) return delivery.putAside(`Its task is blocked: ${blocked}`);
      if (progress.written.length > 0) this.writing.expectGate();
      return delivery.deliver((files) => this.commands.catchUp(files));
    });
  }

  /** For an act that builds on its work so far. Throws unless that lands. */
  async landFirst(): Promise<void> {
    if (this.writing.held) await this.writing.act();
    const delivered = await this.deliver();
    if (delivered !== 'sent-back' && delivered !== 'held') return;
    const why = this.writing.held ? describeChange(this.writing.held) : 'The next message says why.';
    throw new CadreError('invalid-input', `It did not run, because your work has not landed. ${why}`);
  }

  /** Runs `job` on the checkout itself, once its work so far has landed there and while nothing else lands. */
  async inCheckout<Result>(job: (folder: string) => Promise<Result>): Promise<Result> {
    const { conversation, seat } = this.#actor;
    if (conversation.kind === 'attempt' || (await this.#targets.parentOf(this.#actor))) {
      throw new CadreError(
        'invalid-input',
        'Your work goes to whoever briefed you, not to the checkout. Tell them what to run there.',
      );
    }
    await this.landFirst();
    const { repository, around } = this.#targets;
    return seat.wait(around.busyUntil(repository.checkout.files.turns.add(() => job(conversation.project))));
  }

  #filesOf(worktree: Worktree | undefined): Files {
    const { id, checkout, project } = this.#actor.conversation;
    const { places, shell } = this.#targets.around;
    const { skills, commands, config } = this.#settings;
    const folders = new Set([...skills, ...commands].flatMap(({ folder }) => folder ?? []));
    // A link among a project's skills opens nothing outside the project.
    const isSafe = (folder: string): boolean => !isWithin(checkout, folder) || isWithin(checkout, realPath(folder));
    return new Files({
      root: join(worktree?.directory ?? checkout, this.#project),
      hidden: [places.home],
      readable: [shell.agents.folderOf(id), ...[...folders].filter(isSafe)],
      secrets: () => shell.secrets.values(),
      onFile: (file) => shell.secrets.watch([file]),
      deniedGlobs: deniedPaths(config.security.deny),
      environment: shell.environment,
      original: worktree && { root: project, shared: () => worktree.shared },
      git: worktree && { top: worktree.directory, folder: worktree.gitView.folder, checkout },
    });
  }

  /** The worktree that it reads: its own, or that of the writer it works for. */
  async #current(): Promise<Worktree | undefined> {
    if (this.#actor.conversation.kind === 'reviewer') this.#underReview ??= this.#enterReview();
    if (this.#underReview) return this.#underReview;
    if (this.writing.hasBegun) return this.writing.worktree();
    const parent = this.#hasNoWriterAbove ? undefined : await this.#targets.parentOf(this.#actor);
    this.#hasNoWriterAbove = !parent;
    return parent?.worktree;
  }

  async #enterReview(): Promise<Worktree | undefined> {
    const { store, conversation } = this.#actor;
    const { id, branch } = conversation;
    const tree = (await reviewBy(store.read, conversation))?.review.merged;
    const isLayered = Promise.resolve(false);
    return tree
      ? this.#targets.repository.worktrees.claim({ key: id, work: id, tree, branch: branch ?? undefined, isLayered })
      : undefined;
  }
}

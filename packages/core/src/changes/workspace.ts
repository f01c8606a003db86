import { join, relative } from 'node:path';
import { CadreError, type Work } from '@cadre/protocol';
import type { Settings } from '@cadre/settings';
import {
  bearsOnInstall,
  deniedPaths,
  Files,
  inFolder,
  isOnlyGit,
  isWithin,
  keepsInGit,
  type Placement,
  realPath,
  type Setup,
  type Start,
  THIS_MACHINE,
  type Worktree,
} from '@cadre/workspace';
import type { Actor } from '../requests/actor.ts';
import { currentTask } from '../requests/states.ts';
import { changeInWorktree } from './change.ts';
import type { Delivered } from './delivery.ts';
import { setupFor } from './gate.ts';
import { mayMakeRepository, mayRevert, refuseToGoOnForUser, watchGit } from './git-notices.ts';
import { reviewBy } from './reviewers.ts';
import { sandboxFor } from './sandbox.ts';
import type { Targets } from './targets.ts';
import { venueFor } from './venue.ts';
import { BUILT_MEANWHILE, describeChange, gateOutput } from './wording.ts';
import { Writing } from './writing.ts';

const SERVER_ON_WORKER =
  'Your background commands run on another machine, which this browser cannot reach. Use curl, or start the server again with unsandboxed, which runs it here.';

const NO_INSTALLS: Partial<Setup> = { commands: [], owed: [], groundwork: [] };

/** How a command is to run. */
interface CommandTerms {
  isConfined: boolean;
  /** It runs on this machine, even if there are workers. */
  staysHere?: boolean;
  /** Beyond those that the settings allow. */
  hosts?: string[];
  /** It goes on in the background. */
  outlasts?: boolean;
}

/** Where a run reads and writes: its target until it first changes something, and from then on a worktree. */
export class Workspace {
  readonly writing: Writing;
  readonly #actor: Actor;
  readonly #targets: Targets;
  /** Those that the user had trusted when the run began. */
  readonly #settings: Settings;
  /** Relative to the checkout. */
  readonly #project: string;
  #files: { worktree: Worktree | undefined; files: Files } | undefined;
  #readying: Promise<unknown> | undefined;
  /** Its latest background command runs on a worker. */
  #isServingElsewhere = false;
  /** How many of its commands are under way on a worker. */
  #runningElsewhere = 0;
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

  /** How a program gets to the loopback of its sandboxed servers, if any is running. */
  async wayIntoLoopback(): Promise<string[] | undefined> {
    if (this.#isServingElsewhere) throw new CadreError('invalid-input', SERVER_ON_WORKER);
    const worktree = await this.#current();
    return worktree && this.#targets.around.shell.wayIntoLoopback(worktree.directory);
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

  /** Runs an agent's command in its worktree. `notices` are what the model should know beside the output. */
  async withCommand<Result>(
    line: string,
    { isConfined, staysHere, hosts = [], outlasts }: CommandTerms,
    run: (start: Start) => Promise<Result>,
  ): Promise<[Result, notices: string[]]> {
    const { id, branch } = this.#actor.conversation;
    const { around, repository } = this.#targets;
    const worktree = await this.writing.act();
    const change = await this.writing.change();
    refuseToGoOnForUser(line, change?.head ?? null);
    if (outlasts) this.#targets.keepForCommand(id);
    if (mayRevert(line))
      await this.writing.update(({ progress }) => ({ progress: { ...progress, mayHaveReverted: true } }));
    if (mayMakeRepository(line)) worktree.slot.update({ mayHoldRepository: true });
    // A worker has the files but not their history, and what git records there never comes back.
    const { workers } = this.#settings.config;
    const isGitBesideWorkers = workers && isOnlyGit(line);
    const isHere = staysHere || !workers || isGitBesideWorkers || keepsInGit(line);
    const setup = { ...(await this.#setup()), ...(isGitBesideWorkers && NO_INSTALLS) };
    if (outlasts) this.#isServingElsewhere = !isHere;
    const venue = isHere ? THIS_MACHINE : await venueFor(around, this.#settings, this.#actor);
    const job = { repository, worktree, written: change?.progress.written ?? [], branch: branch ?? undefined };
    const { failure, start, abandon } = await venue.prepare({ ...job, setup, isConfined, hosts });
    const gitNotice = watchGit(worktree, line, branch);
    const counted: Start = (launch) => {
      this.#runningElsewhere += 1;
      return start(launch).finally(() => {
        this.#runningElsewhere -= 1;
      });
    };
    const result = await run(isHere ? start : counted).finally(abandon);
    const notices = [
      failure && `Before this command, installing the dependencies failed:\n${gateOutput({ checks: failure }, 3000)}`,
      gitNotice(),
      isHere && !outlasts && (await worktree.builds.catchUp()) && BUILT_MEANWHILE,
    ];
    return [result, notices.filter((notice) => typeof notice === 'string')];
  }

  /** Where a hook runs: in the worktree if there is one. */
  async placeHook(isConfined: boolean): Promise<Placement> {
    const { store, conversation } = this.#actor;
    const [worktree, setup] = [await this.#current(), await this.#setup()];
    const change = worktree && (await changeInWorktree(store.read, worktree.slot.record.key ?? ''));
    await worktree?.prepare(setup, isConfined, change?.progress.written ?? []);
    const terms = isConfined && setup.sandbox ? { ...setup.sandbox, purpose: 'check' as const } : undefined;
    return (worktree ?? inFolder(conversation.checkout)).placement(this.#project, terms);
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
  async deliver(notes?: Set<string>): Promise<Delivered> {
    if (await this.writing.remindOfStash()) return 'sent-back';
    return this.writing.finish(async (delivery, { progress }) => {
      const blocked = (await currentTask(this.#actor.store.read, this.#actor.conversation.id))?.blocked;
      if (blocked || progress.isOnlyRead) return delivery.putAside(`Its task is blocked: ${blocked}`, notes);
      // What an implied install adds to a lockfile is part of the work.
      const installs =
        this.#settings.config.agent.worktrees.setupCommands.length === 0 && progress.written.some(bearsOnInstall);
      if (installs || this.#runningElsewhere > 0) await this.#catchUp();
      if (progress.written.length > 0) this.writing.expectGate();
      return delivery.deliver(notes);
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

  /**
   * A command that does nothing brings the worktree's dependencies up to date, and fetches what background commands
   * have written on a worker. If it cannot run, the gate says why.
   */
  async #catchUp(): Promise<void> {
    const { signal } = this.#actor;
    const nothing = { command: ':', folder: '.', timeoutMs: 60_000, signal };
    await this.withCommand(':', { isConfined: true }, (start) => start(nothing)).catch(() => signal.throwIfAborted());
  }

  async #setup(): Promise<Setup> {
    const { store, conversation, signal } = this.#actor;
    return { ...(await setupFor(this.#targets.around, store.read, conversation, this.#settings)), signal };
  }
}

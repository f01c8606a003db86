import { join, relative } from 'node:path';
import { CadreError } from '@cadre/protocol';
import type { Settings } from '@cadre/settings';
import { Files } from '@cadre/workspace';
import type { Actor } from '../site/actor.ts';
import { type Release, Semaphore } from '../site/semaphore.ts';
import { workToTakeUp } from './changes.ts';
import type { Desk } from './desk.ts';
import { gateOutput, setupFor, summariseGate } from './gate.ts';
import { InPlace } from './in-place.ts';
import { InWorktree } from './in-worktree.ts';
import { blankDraft, type Deed, type Manuscript } from './manuscript.ts';

function deniedGlobs({ config }: Settings): string[] {
  return config.security.deny.flatMap((rule) => /^read_file\((.+)\)$/.exec(rule)?.[1] ?? []);
}

/** Where a run reads and writes: it decides between the target and a worktree, and holds the desk while it writes. */
export class Workbench {
  readonly #run: Actor;
  /** Changes, and letting go between them, happen one at a time. */
  readonly #turn = new Semaphore(1);
  #settings: Settings | undefined;
  #target: Desk;
  /** `at-once`: it must read from the tree that it will write to. `on-change`: a colleague, which mostly only reads. */
  #worktree: 'at-once' | 'on-change' | 'never' = 'never';
  #manuscript: Promise<Manuscript> | undefined;
  #files: { root: string; files: Files } | undefined;
  #release: Release | undefined;
  #absences = 0;

  constructor(run: Actor) {
    this.#run = run;
    this.#target = run.site.desks.checkout;
  }

  async open(settings: Settings, isWriter: boolean): Promise<void> {
    const { site, conversation, services } = this.#run;
    this.#settings = settings;
    this.#target = await site.desks.targetOf(conversation);
    await this.#resumeDraft();
    if (!isWriter) return;

    const { worktrees, landing } = settings.config.agent;
    const isDelegated = conversation.parentId !== null;
    const mustIsolate = conversation.isolated || worktrees.always || landing === 'review';
    if (site.repository && mustIsolate) this.#worktree = isDelegated ? 'at-once' : 'on-change';
    if (this.#manuscript) return;

    if (await workToTakeUp(services.store.read, conversation.id))
      this.#manuscript = InWorktree.begin(this.#run, this.#target);
    else if (isDelegated && this.#worktree === 'never') await this.#takeTarget();
    // The worktree is made while the model thinks. A failure is met again where it is needed.
    this.#desk().catch(() => undefined);
  }

  /** The project's folder in its workspace. */
  async folder(): Promise<string> {
    const { checkout, project } = this.#run.conversation;
    return join((await this.#desk()).directory, relative(checkout, project));
  }

  async files(): Promise<Files> {
    const root = await this.folder();
    if (this.#files?.root !== root) {
      const hidden = [this.#run.services.places.home];
      this.#files = { root, files: new Files({ root, hidden, deniedGlobs: deniedGlobs(this.#opened) }) };
    }
    return this.#files.files;
  }

  /** The root of its workspace, with the project's dependencies in place. */
  async readyForCommands(): Promise<string> {
    const { site, signal } = this.#run;
    const { directory } = await this.#desk();
    if (directory === site.checkout) return directory;
    const failure = await site.repository?.worktrees.prepare(directory, {
      ...(await setupFor(this.#run, this.#opened)),
      signal,
    });
    if (failure) throw new CadreError('workspace-error', `${summariseGate(failure)}\n${gateOutput(failure)}`);
    return directory;
  }

  /** Makes one change. Its path is relative to the project. */
  change<Result>({ path, outlasts }: Deed, job: () => Promise<Result>): Promise<Result> {
    const { checkout, project } = this.#run.conversation;
    return this.#inTurn(async () => {
      this.#manuscript ??=
        this.#worktree === 'never' ? this.#beginInPlace() : InWorktree.begin(this.#run, this.#target);
      const manuscript = await this.#manuscript;
      await this.#hold(await manuscript.desk());
      return manuscript.change({ path: path && relative(checkout, join(project, path)), outlasts }, job);
    });
  }

  /** Lets go of its desk for as long as it waits for other agents, who may need it. */
  async whileAway<Result>(job: () => Promise<Result>): Promise<Result> {
    this.#absences += 1;
    try {
      await this.#inTurn(() => this.#desk());
      return await job();
    } finally {
      this.#absences -= 1;
    }
  }

  async deliver(): Promise<void> {
    const manuscript = await this.#manuscript;
    if (!manuscript) return;
    await this.#hold(await manuscript.desk());
    await manuscript.deliver(this.#opened);
    if (!manuscript.isClosed) return;
    this.#manuscript = undefined;
    this.letGo();
  }

  /** Keeps the work of a run that failed for this reason, or with none was stopped. */
  async abandon(failure: string | undefined): Promise<void> {
    if (!this.#settings) await this.#resumeDraft();
    const manuscript = await this.#manuscript?.catch(() => undefined);
    if (!manuscript || manuscript.isClosed) return;
    if (failure === undefined) return manuscript.abandon('Its writer was stopped.');
    // Edits that stay in the checkout are gated, unless that would mean waiting for another holder.
    if (manuscript instanceof InPlace) this.#release ??= this.#target.tryHold();
    await manuscript.abandon(`Its writer failed: ${failure}`, this.#release && this.#settings);
  }

  letGo(): void {
    this.#release?.();
    this.#release = undefined;
  }

  get #opened(): Settings {
    if (!this.#settings) throw new Error('The workbench is not open.');
    return this.#settings;
  }

  async #desk(): Promise<Desk> {
    if (this.#worktree === 'at-once') this.#manuscript ??= InWorktree.begin(this.#run, this.#target);
    return this.#manuscript ? (await this.#manuscript).desk() : this.#target;
  }

  async #resumeDraft(): Promise<void> {
    const draft = await this.#run.services.store.read.drafts.find(this.#run.conversation.id);
    if (draft) this.#manuscript = Promise.resolve(new (draft.isolated ? InWorktree : InPlace)(this.#run, draft));
    if (draft && !draft.isolated) this.#release = this.#target.tryHold();
  }

  /** A lone writer has its target from the start. If that is taken it gets a worktree, or outside git waits its turn. */
  async #takeTarget(): Promise<void> {
    this.#release = this.#target.tryHold();
    if (this.#release) return;
    if (this.#run.site.repository) this.#worktree = 'at-once';
    else await this.#hold(this.#target);
  }

  async #beginInPlace(): Promise<Manuscript> {
    const draft = blankDraft(this.#run.conversation.id, this.#target.directory, false);
    await this.#run.services.store.write((tx) => tx.drafts.add(draft));
    return new InPlace(this.#run, draft);
  }

  async #hold(desk: Desk): Promise<void> {
    this.#release ??= desk.tryHold();
    if (this.#release) return;
    const { site, presence, signal } = this.#run;
    await site.desks.announceIfHeld(desk, this.#run);
    this.#release = await presence.wait(desk.hold(signal));
  }

  async #inTurn<Result>(job: () => Promise<Result>): Promise<Result> {
    const endTurn = this.#turn.tryAcquire() ?? (await this.#run.presence.wait(this.#turn.acquire()));
    try {
      return await job();
    } finally {
      if (this.#absences > 0) this.letGo();
      endTurn();
    }
  }
}

import { existsSync, mkdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import type { Change, CheckResult } from '@cadre/protocol';
import { CadreError, messageOf } from '@cadre/protocol';
import type { Settings } from '@cadre/settings';
import type { Placement, Repository, Worktree } from '@cadre/workspace';
import { bearsOnInstall, deniedPaths, Files, inFolder } from '@cadre/workspace';
import type { Actor } from '../requests/actor.ts';
import { addressOf } from '../requests/actor.ts';
import { post } from '../requests/mail.ts';
import { currentTask } from '../requests/states.ts';
import { beginChange, workToGoOnFrom } from './beginning.ts';
import type { Details, InWorktree } from './change.ts';
import { amend, changeInWorktree, move, unsettled } from './change.ts';
import type { Delivered } from './delivery.ts';
import { Delivery } from './delivery.ts';
import { setupFor } from './gate.ts';
import { sandboxFor } from './sandbox.ts';
import type { Targets } from './targets.ts';
import { describeChange, describeHeld, gateOutput } from './wording.ts';

const WORKTREE_LOST =
  'Your workspace was deleted from outside, with your unsubmitted edits, and has been made anew. Make them again.';

/** How a command is to run. */
export interface CommandTerms {
  purpose: 'agent' | 'check';
  isConfined: boolean;
  /** Beyond those that the settings allow. */
  hosts?: string[];
}

/** Where a run reads and writes: its target until it first changes something, and from then on a worktree. */
export class Workspace {
  readonly #actor: Actor;
  readonly #targets: Targets;
  /** Those that the user had trusted when the run began. */
  readonly #settings: Settings;
  #worktree: Promise<Worktree> | undefined;
  /** Whether it must read from the very tree that it will write to. */
  #readsInWorktree = false;
  /** Held work that it goes on from, if it changes anything. */
  #held: Change | undefined;
  /** Shared by the calls of one reply. */
  #readying: Promise<void> | undefined;
  #files: { directory: string; files: Files } | undefined;

  constructor(actor: Actor, targets: Targets, settings: Settings) {
    this.#actor = actor;
    this.#targets = targets;
    this.#settings = settings;
  }

  get #repository(): Repository {
    return this.#targets.repository;
  }

  get #project(): string {
    return relative(this.#actor.conversation.checkout, this.#actor.conversation.project);
  }

  get heldWork(): string | undefined {
    return this.#held && describeHeld(this.#held);
  }

  /** For a writer. One that has been given a brief gets its worktree now, while the model thinks. */
  async open(): Promise<void> {
    const { store, conversation, id } = this.#actor;
    const earlier = await workToGoOnFrom(store.read, conversation.id);
    const isOwed =
      earlier &&
      (earlier.status !== 'held' || earlier.runId === id || (await currentTask(store.read, conversation.id)));
    if (!isOwed) this.#held = earlier;
    this.#readsInWorktree = Boolean(earlier || conversation.parentId);
    // A failure is met again where the worktree is needed.
    if (isOwed || (conversation.parentId && !earlier)) this.#ownWorktree().catch(() => undefined);
  }

  async files(): Promise<Files> {
    const { checkout, project } = this.#actor.conversation;
    const worktree = await this.#current();
    const directory = worktree?.directory ?? checkout;
    if (this.#files?.directory === directory) return this.#files.files;
    const { places, shell } = this.#targets.around;
    const files = new Files({
      root: join(directory, this.#project),
      hidden: [places.home],
      deniedGlobs: deniedPaths(this.#settings.config.security.deny),
      environment: shell.environment,
      original: worktree && { root: project, shared: () => worktree.shared },
    });
    this.#files = { directory, files };
    return files;
  }

  /** Its files, once they are those of a worktree of its own. */
  async filesToChange(): Promise<Files> {
    await this.#ownWorktree();
    return this.files();
  }

  /** Called before a file tool changes this path of the project. */
  async willWrite(inProject: string): Promise<void> {
    const path = join(this.#project, inProject);
    const { worktree, change } = await this.#act();
    const { written, base: before, reverted = [] } = change.progress;
    if (written.includes(path)) return;
    const [base, isReverted] = await Promise.all([
      worktree.withOriginal(before, path),
      worktree.hasReverted(before, path),
    ]);
    await this.#update(({ progress, files }) => ({
      progress: {
        ...progress,
        written: [...progress.written, path],
        ...(base !== before && { base }),
        ...(isReverted && { reverted: [...reverted, path] }),
      },
      files: [...new Set([...files, path])],
    }));
  }

  /** Runs an agent's command in its worktree. `notices` are what the model should know beside the output. */
  async withCommand<Result>(
    terms: CommandTerms & { outlasts?: boolean },
    run: (placement: Placement) => Promise<Result>,
  ): Promise<{ result: Result; notices: string[] }> {
    const { worktree } = await this.#act();
    if (terms.outlasts) this.#targets.keepForCommand(this.#actor.conversation.id);
    const { placement, failure } = await this.#place(worktree, terms);
    const { commits } = worktree.gitView;
    const result = await run(placement);
    const notices = [
      failure && `Before this command, installing the dependencies failed:\n${gateOutput({ checks: failure }, 3000)}`,
      worktree.gitView.commits !== commits && COMMIT_STAYS,
    ];
    return { result, notices: notices.filter((notice) => typeof notice === 'string') };
  }

  /** Where a hook runs: in the worktree if there is one. */
  async placeHook(isConfined: boolean): Promise<Placement> {
    return (await this.#place(await this.#current(), { purpose: 'check', isConfined })).placement;
  }

  /** Specialists work for its worktree only if that holds something; else each is gated and lands by itself. */
  beforeDelegating(): Promise<void> {
    this.#readying ??= this.#readyForChildren().finally(() => {
      this.#readying = undefined;
    });
    return this.#readying;
  }

  async #readyForChildren(): Promise<void> {
    const { conversation } = this.#actor;
    if (this.#held) await this.#act();
    const delivery = (this.#worktree || this.#readsInWorktree) && (await this.#delivery());
    if (
      !delivery ||
      conversation.parentId ||
      this.#targets.hasCommand(conversation.id) ||
      !(await delivery.isUntouched())
    )
      return;
    await this.#closing(delivery.drop());
  }

  /** Lands its work, holds it, or sends it back by mail. */
  async deliver(onNote: (note: string) => void): Promise<Delivered> {
    const { store, conversation } = this.#actor;
    await this.#worktree?.catch(() => undefined);
    const change = await changeInWorktree(store.read, conversation.id);
    if (!change || change.status === 'held') return 'nothing';
    const delivery = await this.#delivery();
    const blocked = (await currentTask(store.read, conversation.id))?.blocked;
    if (blocked || change.progress.isOnlyRead)
      return this.#closing(delivery.putAside(`Its task is blocked: ${blocked}`));
    // What the install adds to a lockfile is part of the work.
    const hasOwnSetup = this.#settings.config.agent.worktrees.setupCommands.length > 0;
    if (!hasOwnSetup && change.progress.written.some(bearsOnInstall))
      await this.#place(await this.#ownWorktree(), { purpose: 'check', isConfined: true });
    return this.#closing(delivery.deliver(onNote));
  }

  /** Runs `job` on the checkout itself, once its work so far has landed there and while nothing else lands. */
  async inCheckout<Result>(job: (folder: string) => Promise<Result>): Promise<Result> {
    const { conversation, requestId, seat } = this.#actor;
    if (await this.#targets.parentOf(conversation, requestId)) {
      throw new CadreError(
        'invalid-input',
        'Your work goes to whoever briefed you, not to the checkout. Tell them what to run there.',
      );
    }
    if (this.#held) await this.#act();
    const delivered = await this.deliver(() => {});
    if (delivered === 'sent-back' || delivered === 'held') {
      const why =
        delivered === 'held'
          ? describeChange((await unsettled(this.#actor.store.read, conversation.id)).at(-1) as Change)
          : 'The next message says why.';
      throw new CadreError('invalid-input', `The command did not run, because your work has not landed. ${why}`);
    }
    const { turns } = this.#repository.checkout.files;
    return seat.wait(this.#targets.around.busyUntil(turns.add(() => job(conversation.project))));
  }

  /** Keeps the work of a run that failed or was stopped. */
  async abandon(reason: string): Promise<void> {
    await this.#worktree?.catch(() => undefined);
    const change = await changeInWorktree(this.#actor.store.read, this.#actor.conversation.id);
    if (!change || change.status === 'held') return;
    try {
      await this.#closing((await this.#delivery()).putAside(reason));
    } catch (error) {
      // No worktree could be made for it, so nothing has been written since it was last submitted.
      await this.#actor.store.write(async (tx) => {
        await move(tx, change.id, change.work || !change.progress.resetTo ? 'hold' : 'discard', {
          reason: `${reason} ${messageOf(error)}`,
        });
        if (!change.work && change.progress.resetTo) await tx.changes.remove({ id: change.id });
      });
    }
  }

  /** The worktree that it reads: its own, or that of the writer it works for. */
  async #current(): Promise<Worktree | undefined> {
    if (this.#worktree || this.#readsInWorktree) return this.#ownWorktree();
    return (await this.#targets.parentOf(this.#actor.conversation, this.#actor.requestId))?.worktree;
  }

  async #place(
    worktree: Worktree | undefined,
    { purpose, isConfined, hosts = [] }: CommandTerms,
  ): Promise<{ placement: Placement; failure?: CheckResult[] }> {
    const { store, conversation, signal } = this.#actor;
    const setup = { ...(await setupFor(this.#targets.around, store.read, conversation, this.#settings)), signal };
    const sandbox = isConfined ? setup.sandbox : undefined;
    const terms = sandbox && { ...sandbox, purpose, allowHosts: [...sandbox.allowHosts, ...hosts] };
    if (!worktree) return { placement: await inFolder(conversation.checkout).placement(this.#project, terms) };
    const written = (await changeInWorktree(store.read, worktree.slot.record.key ?? ''))?.progress.written ?? [];
    const { failure } = await worktree.prepare(setup, isConfined, written);
    return { placement: await worktree.placement(this.#project, terms), failure };
  }

  /** From here on, held work that it has taken up is this run's own. */
  async #act(): Promise<{ worktree: Worktree; change: InWorktree }> {
    const { id: runId, requestId } = this.#actor;
    const worktree = await this.#ownWorktree();
    this.#held = undefined;
    const change = await this.#change();
    if (!change.progress.isOnlyRead) return { worktree, change };
    await this.#update(({ progress }) => ({
      progress: { ...progress, isOnlyRead: false },
      runId,
      requestId,
      rounds: 0,
    }));
    return { worktree, change: await this.#change() };
  }

  #ownWorktree(): Promise<Worktree> {
    this.#worktree ??= this.#enter();
    const worktree = this.#worktree;
    worktree.catch(() => {
      if (this.#worktree === worktree) this.#worktree = undefined;
    });
    return worktree;
  }

  async #enter(): Promise<Worktree> {
    const { store, conversation } = this.#actor;
    const { worktrees } = this.#repository;
    const isLayered = sandboxFor(this.#targets.around, this.#settings).then((sandbox) => sandbox?.canLayer === true);
    const { id, work, progress } = await beginChange(this.#actor, this.#targets, this.#held !== undefined);
    const found = worktrees.find(conversation.id);
    if (found && !progress.resetTo && existsSync(found.directory))
      return found.resume(progress.written).then(() => found);

    const worktree = await worktrees.claim({
      key: conversation.id,
      work: id,
      tree: progress.resetTo ?? work?.tree ?? progress.base,
      isLayered,
    });
    // Git keeps no empty folder, and a new project may be one.
    mkdirSync(join(worktree.directory, this.#project), { recursive: true });
    if (!progress.resetTo)
      await store.write((tx) => post(tx, addressOf(this.#actor), { source: 'gate', text: WORKTREE_LOST }));
    await this.#update((change) => ({ progress: { ...change.progress, resetTo: null } }));
    return worktree;
  }

  async #delivery(): Promise<Delivery> {
    const worktree = await this.#ownWorktree();
    return new Delivery(this.#actor, this.#targets, worktree, await this.#change());
  }

  /** Whatever came of it, the worktree must be looked at again before it is used. */
  async #closing(delivering: Promise<Delivered>): Promise<Delivered> {
    const delivered = await delivering.finally(() => {
      this.#worktree = undefined;
    });
    const { store, conversation } = this.#actor;
    this.#held = delivered === 'held' ? await workToGoOnFrom(store.read, conversation.id) : undefined;
    this.#readsInWorktree = delivered === 'held' || delivered === 'sent-back' || conversation.parentId !== null;
    return delivered;
  }

  async #change(): Promise<InWorktree> {
    const change = await changeInWorktree(this.#actor.store.read, this.#actor.conversation.id);
    if (!change) throw new CadreError('workspace-error', 'The work has left its worktree meanwhile. Try again.');
    return change;
  }

  /** Its change is looked up each time: if it lands with a sibling's work, another takes its place. */
  async #update(details: (change: InWorktree) => Details): Promise<void> {
    await this.#actor.store.write(async (tx) => {
      const change = await changeInWorktree(tx, this.#actor.conversation.id);
      if (change) await amend(tx, change.id, details(change));
    });
  }
}

const COMMIT_STAYS = `That commit stays behind in your worktree: the user will not get it, only your files, as uncommitted changes. \
To commit for the user, run git with inCheckout.`;

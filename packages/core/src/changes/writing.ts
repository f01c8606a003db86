import { existsSync, mkdirSync } from 'node:fs';
import { join, relative } from 'node:path';
import { type Change, messageOf } from '@cadre/protocol';
import type { Repository, Worktree } from '@cadre/workspace';
import { type Actor, addressOf } from '../requests/actor.ts';
import { post } from '../requests/mail.ts';
import { currentTask } from '../requests/states.ts';
import { beginChange, takenOverBy, workToGoOnFrom } from './beginning.ts';
import { amend, changeInWorktree, type Details, dropChange, type InWorktree, move } from './change.ts';
import { type Delivered, Delivery } from './delivery.ts';
import { STASH_LEFT } from './git-notices.ts';
import type { Targets } from './targets.ts';
import { emptiedByRestart, WORKTREE_LOST } from './wording.ts';

/** A run's own worktree and the change in it: begun when first needed, and again after each delivery. */
export class Writing {
  /** Held work that it goes on from, if it changes anything. */
  held: Change | undefined;
  readonly #writer: Actor;
  readonly #targets: Targets;
  readonly #isLayered: () => Promise<boolean>;
  #worktree: Promise<Worktree> | undefined;
  #isNeededToRead = false;
  #knownStashes: string[] = [];

  constructor(writer: Actor, targets: Targets, isLayered: () => Promise<boolean>) {
    this.#writer = writer;
    this.#targets = targets;
    this.#isLayered = isLayered;
  }

  /** A writer with a brief, or with earlier work, must read from the very tree that it will write to. A branch has no other files. */
  get hasBegun(): boolean {
    return this.#isNeededToRead || this.#worktree !== undefined;
  }

  /** One that has been given something to write gets its worktree now, while the model thinks. */
  async open(): Promise<void> {
    const { store, conversation, id } = this.#writer;
    const earlier = await this.#earlierWork();
    const isOptional =
      earlier?.status === 'held' && earlier.runId !== id && !(await currentTask(store.read, conversation.id));
    this.held = isOptional ? earlier : undefined;
    this.#isNeededToRead = Boolean(earlier || conversation.parentId || conversation.branch);
    if (!(earlier || conversation.parentId) || isOptional) return;
    // A failure is met again where the worktree is needed.
    const entered = this.worktree().catch(() => undefined);
    // It must hear of anything that its work has lost meanwhile, before it can call that work done.
    if (earlier?.progress) await entered;
  }

  worktree(): Promise<Worktree> {
    this.#worktree ??= this.#enter().catch((error: unknown) => {
      this.#worktree = undefined;
      throw error;
    });
    return this.#worktree;
  }

  /** Before it changes anything. From here on, held work that it has taken up is this run's own. */
  async act(): Promise<Worktree> {
    const worktree = await this.worktree();
    if (this.held)
      await this.update((change) => ({
        ...takenOverBy(this.#writer, change),
        progress: { ...change.progress, isOnlyRead: false },
      }));
    this.held = undefined;
    return worktree;
  }

  /** Sees to it that the gate will have a worktree, while the writer works on this tree. */
  stockForGate(tree: string): void {
    if (this.#isGatedHere) this.#aside((pool) => pool.stock(tree));
  }

  /** Gives the gate's worktree a head start, while its own is being read. */
  expectGate(): void {
    if (this.#isGatedHere) this.#aside((pool) => pool.expectClaim());
  }

  /** It is looked up each time: if it lands with a sibling's work, another takes its place. */
  change(): Promise<InWorktree | undefined> {
    return changeInWorktree(this.#writer.store.read, this.#writer.conversation.id);
  }

  async update(details: (change: InWorktree) => Details): Promise<void> {
    await this.#writer.store.write(async (tx) => {
      const change = await changeInWorktree(tx, this.#writer.conversation.id);
      if (change) await amend(tx, change.id, details(change));
    });
  }

  /** Mails it once about each stash that it is about to leave behind. True if it has. */
  async remindOfStash(): Promise<boolean> {
    const stashes = (await this.#worktree?.catch(() => undefined))?.gitView.stashes ?? [];
    if (stashes.every((id) => this.#knownStashes.includes(id))) return false;
    this.#knownStashes = stashes;
    await this.#tell(STASH_LEFT);
    return true;
  }

  /** Does `end` to the change that it has under way, if any. Unless that gives nothing, the change has left its hands. */
  async finish(end: (delivery: Delivery, change: InWorktree) => Promise<Delivered | undefined>): Promise<Delivered> {
    const { conversation } = this.#writer;
    await this.#worktree?.catch(() => undefined);
    if (((await this.change())?.status ?? 'held') === 'held') return 'nothing';
    const worktree = await this.worktree();
    const change = await this.change();
    if (!change) return 'nothing';
    const delivery = new Delivery(this.#writer, this.#targets, worktree, change);
    const delivered = await end(delivery, change).catch(async (error: unknown) => {
      // Its earlier work has landed with a sibling's meanwhile, and what is new is another change.
      if (((await this.change())?.id ?? change.id) === change.id) throw error;
      return this.finish(end);
    });
    if (!delivered) return 'nothing';
    this.#worktree = undefined;
    this.held = delivered === 'held' ? await this.#earlierWork() : undefined;
    this.#isNeededToRead =
      delivered === 'held' || delivered === 'sent-back' || (conversation.parentId ?? conversation.branch) !== null;
    return delivered;
  }

  /** Keeps the work of a run that failed or was stopped. */
  async abandon(reason: string): Promise<void> {
    await this.finish((delivery) => delivery.putAside(reason)).catch(async (error: unknown) => {
      // No worktree could be made for it, so nothing has been written since it was last submitted.
      const change = await this.change();
      if (!change) return;
      const isBlank = !change.work && change.progress.resetTo !== null;
      await this.#writer.store.write<unknown>((tx) =>
        isBlank ? dropChange(tx, change.id) : move(tx, change.id, 'hold', { reason: `${reason} ${messageOf(error)}` }),
      );
    });
  }

  get #isGatedHere(): boolean {
    const { agent, workers } = this.#writer.settings().config;
    return agent.verifyCommands.length > 0 && !workers;
  }

  #aside(prepare: (pool: Repository['worktrees']) => Promise<void>): void {
    const { repository, around } = this.#targets;
    void around.chore('preparing a worktree', () => prepare(repository.worktrees));
  }

  #earlierWork(): Promise<Change | undefined> {
    const { store, conversation } = this.#writer;
    return workToGoOnFrom(store.read, conversation, () => this.#targets.positionFor(conversation));
  }

  async #tell(text: string): Promise<void> {
    await this.#writer.store.write((tx) => post(tx, addressOf(this.#writer), { source: 'gate', text }));
  }

  async #enter(): Promise<Worktree> {
    const { conversation } = this.#writer;
    const { repository } = this.#targets;
    const isLayered = this.#isLayered();
    if (!repository.worktrees.find(conversation.id)) this.#aside((pool) => pool.expectClaim());
    const { id, work, progress } = (await beginChange(
      this.#writer,
      this.#targets,
      this.held !== undefined,
    )) as InWorktree;
    const { resetTo, base, written } = progress;
    const branch = conversation.branch ?? undefined;
    const found = repository.worktrees.find(conversation.id);
    if (found && !resetTo && existsSync(found.directory)) {
      const emptied = await found.resume(written, branch);
      if (emptied.length > 0) await this.#tell(emptiedByRestart(emptied));
      return found;
    }

    const tree = resetTo ?? (work ? (await repository.rebase(work, base)).tree : base);
    const worktree = await repository.worktrees.claim({ key: conversation.id, work: id, tree, branch, isLayered });
    // Git keeps no empty folder, and a new project may be one.
    mkdirSync(join(worktree.directory, relative(conversation.checkout, conversation.project)), { recursive: true });
    if (!resetTo) await this.#tell(WORKTREE_LOST);
    await this.update((change) => ({ progress: { ...change.progress, resetTo: null } }));
    return worktree;
  }
}

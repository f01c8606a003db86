import type { Conversation } from '@cadre/protocol';
import type { Records } from '@cadre/store';
import { type BranchTarget, LandingQueue, Repository, type Worktree } from '@cadre/workspace';
import type { Actor } from '../requests/actor.ts';
import { LIVE_TEAM } from '../requests/states.ts';
import { amend, changeInWorktree, isInWorktree, unsettled } from './change.ts';
import { QueueRecords } from './queue-records.ts';
import { repositoryOptions, type Surroundings } from './surroundings.ts';

/** Where work lands: the checkout, a branch, or the worktree of a writer who waits for it. */
export interface Target {
  queue: LandingQueue;
  /** A parent's. */
  worktree?: Worktree;
  branch?: BranchTarget;
  /** Its tree, with the `include` paths even if they are ignored. */
  snapshot(include?: string[]): Promise<string>;
  /** Called before it gets files that file tools wrote, which count even if they are ignored. */
  willReceive?(written: string[]): Promise<void>;
}

interface Opened {
  repository: Repository;
  /** By the branch's name; the checkout has none. */
  outermost: Map<string | null, Target>;
}

/** A checkout's targets and worktrees. A worktree is reserved under the id of the conversation that writes in it. */
export class Targets {
  readonly around: Surroundings;
  readonly #root: string;
  readonly #parents = new WeakMap<Worktree, Map<string, Target>>();
  /** The conversations in whose worktrees a background command may run. Those are released when the checkout is next opened. */
  readonly #inUse = new Set<string>();
  #opened: Opened | undefined;

  constructor(root: string, around: Surroundings) {
    this.#root = root;
    this.around = around;
  }

  get repository(): Repository {
    return this.#open().repository;
  }

  /** A branch, or with null the checkout. Each has its own queue. */
  outermost(name: string | null): Target {
    const { repository, outermost } = this.#open();
    const known = outermost.get(name);
    if (known) return known;
    const branch = name === null ? undefined : repository.branchTarget(name);
    const records = new QueueRecords(this.around, repository, branch);
    const queue = new LandingQueue({
      repository,
      target: branch ?? repository.checkout.files,
      branch: branch?.name,
      unlanded: (requestId) => records.redWork(requestId),
      onGate: (event) => records.announceGate(event),
      onLanded: (landings, gate) => records.landed(landings, gate),
      whileBusy: (work) => void this.around.chore('landing work', () => work),
    });
    const target: Target = { queue, branch, snapshot: (include) => (branch ?? repository).snapshot(include) };
    outermost.set(name, target);
    return target;
  }

  branch(name: string): BranchTarget {
    return this.outermost(name).branch as BranchTarget;
  }

  /** Where the checkout stands, which matters only to work that is for it. */
  async positionFor({ branch }: Conversation): Promise<string> {
    return branch ? '' : this.repository.position();
  }

  /** The worktree that a specialist works for: that of the nearest writer above who waits for it. */
  async parentOf({ conversation, requestId }: Pick<Actor, 'conversation' | 'requestId'>): Promise<Target | undefined> {
    const { kind, parentId } = conversation;
    if ((kind !== 'specialist' && kind !== 'attempt') || !parentId) return undefined;
    const { read } = this.around.store;
    const change = await changeInWorktree(read, parentId);
    const isWaiting = change?.requestId === requestId && (change.status === 'open' || change.status === 'reopened');
    const worktree = isWaiting && this.repository.worktrees.find(parentId);
    return worktree
      ? this.#inWorktree(parentId, worktree)
      : this.parentOf({ conversation: await read.conversations.get(parentId), requestId });
  }

  async targetOf(writer: Actor): Promise<Target> {
    return (await this.parentOf(writer)) ?? this.outermost(writer.conversation.branch);
  }

  keepForCommand(conversationId: string): void {
    this.#inUse.add(conversationId);
  }

  hasCommand(conversationId: string): boolean {
    return this.#inUse.has(conversationId);
  }

  /** Gives a conversation's worktree back, unless it holds work, a command runs in it, or a team keeps it. */
  async release(conversationId: string): Promise<void> {
    const { read } = this.around.store;
    if (!this.#opened?.repository.worktrees.find(conversationId) || this.hasCommand(conversationId)) return;
    if ((await keepers(read, conversationId)).length > 0) return;
    // Removing a surplus worktree takes a while, and nobody need wait for it.
    void this.around.chore('releasing a worktree', () => this.repository.worktrees.release(conversationId));
  }

  async recover(): Promise<void> {
    if (Repository.isKnown(this.#root, repositoryOptions(this.around)))
      await this.repository.recover(await keepers(this.around.store.read));
  }

  forgetRequest(requestId: string): void {
    for (const { queue } of this.#opened?.outermost.values() ?? []) queue.forgetGroup(requestId);
  }

  #open(): Opened {
    if (!this.#opened || this.#opened.repository.isOutdated)
      this.#opened = { repository: new Repository(this.#root, repositoryOptions(this.around)), outermost: new Map() };
    return this.#opened;
  }

  /** Only the outermost work is gated. */
  #inWorktree(parentId: string, worktree: Worktree): Target {
    const { store, chore } = this.around;
    const known = this.#parents.get(worktree)?.get(parentId);
    if (known) return known;
    const queue = new LandingQueue({
      repository: this.repository,
      target: worktree.files,
      unlanded: async () => [],
      onGate: async () => {},
      onLanded: (landings) => new QueueRecords(this.around, this.repository).merged(landings, parentId),
      whileBusy: (work) => void chore('merging work', () => work),
    });
    const snapshot = async (include: string[] = []): Promise<string> =>
      worktree.files.snapshot([
        ...((await changeInWorktree(store.read, parentId))?.progress.written ?? []),
        ...include,
      ]);
    const willReceive = (paths: string[]): Promise<void> =>
      worktree.files.turns.add(async () => {
        const parent = await changeInWorktree(store.read, parentId);
        if (!parent) return;
        let { base } = parent.progress;
        const fresh = paths.filter((path) => !parent.progress.written.includes(path));
        for (const path of fresh) base = await worktree.withOriginal(base, path);
        await store.write(async (tx) => {
          const { progress } = await tx.changes.get(parent.id);
          if (progress)
            await amend(tx, parent.id, { progress: { ...progress, base, written: [...progress.written, ...fresh] } });
        });
      });
    const target = { queue, worktree, snapshot, willReceive };
    this.#parents.set(worktree, new Map([[parentId, target]]));
    return target;
  }
}

/** The conversations, of all or of this one, that have work in a worktree or are members of a running team. */
async function keepers(records: Records, conversationId?: string): Promise<string[]> {
  const teams = await records.teams.all({ status: LIVE_TEAM });
  const members = await records.members.all({ conversationId, teamId: teams.map(({ id }) => id) });
  const changes = (await unsettled(records, conversationId)).filter(isInWorktree);
  return [...changes, ...members].map((each) => each.conversationId);
}

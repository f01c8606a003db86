import { relative } from 'node:path';
import type { GateResult } from '@cadre/protocol';
import type { Places, Settings } from '@cadre/settings';
import type { Records, Store } from '@cadre/store';
import {
  type GateEvent,
  type Landing,
  LandingQueue,
  type Piece,
  Repository,
  type RepositoryOptions,
  type Worktree,
} from '@cadre/workspace';
import type { Location } from '../base/location.ts';
import type { Actor } from '../requests/actor.ts';
import { LIVE_TEAM } from '../requests/states.ts';
import { amend, changeInWorktree, isInWorktree, unsettled } from './change.ts';
import { offerInstalls } from './install.ts';
import { type Landed, recordLanded, recordMerged } from './landed.ts';
import type { Machine } from './sandbox.ts';

/** Where work lands: the checkout, or the worktree of a writer who waits for it. */
export interface Target {
  queue: LandingQueue;
  /** Left out for the checkout. */
  worktree?: Worktree;
  /** Its tree, with the `include` paths even if they are ignored. */
  snapshot(include?: string[]): Promise<string>;
  /** Called before it gets files that file tools wrote, which count even if they are ignored. */
  willReceive?(written: string[]): Promise<void>;
}

export interface Surroundings extends Machine {
  store: Store;
  places: Places;
  settingsAt(location: Location): Settings;
  /** Keeps the process from exiting until then. */
  busyUntil<Result>(end: Promise<Result>): Promise<Result>;
  /** The same, for work that has no run to fail. */
  chore<Result>(what: string, job: () => Promise<Result>): Promise<Result | undefined>;
}

export function repositoryOptions({
  places: { stateDir, home },
  shell,
}: Pick<Surroundings, 'places' | 'shell'>): RepositoryOptions {
  return { stateDir, home, environment: shell.environment, onFiles: (files) => shell.secrets.watch(files) };
}

/** A checkout's targets and worktrees. A worktree is reserved under the id of the conversation that writes in it. */
export class Targets {
  readonly around: Surroundings;
  readonly #root: string;
  readonly #parents = new WeakMap<Worktree, Map<string, Target>>();
  /** The conversations in whose worktrees a background command may run. Those are released when the checkout is next opened. */
  readonly #inUse = new Set<string>();
  #opened: { repository: Repository; checkout: Target } | undefined;

  constructor(root: string, around: Surroundings) {
    this.#root = root;
    this.around = around;
  }

  get repository(): Repository {
    return this.#open().repository;
  }

  get checkout(): Target {
    return this.#open().checkout;
  }

  /** The worktree that a specialist works for: that of the nearest writer above who waits for it. */
  async parentOf({ conversation, requestId }: Pick<Actor, 'conversation' | 'requestId'>): Promise<Target | undefined> {
    const { kind, parentId } = conversation;
    if (kind !== 'specialist' || !parentId) return undefined;
    const { read } = this.around.store;
    const change = await changeInWorktree(read, parentId);
    const isWaiting = change?.requestId === requestId && (change.status === 'open' || change.status === 'reopened');
    const worktree = isWaiting && this.repository.worktrees.find(parentId);
    return worktree
      ? this.#inWorktree(parentId, worktree)
      : this.parentOf({ conversation: await read.conversations.get(parentId), requestId });
  }

  async targetOf(writer: Actor): Promise<Target> {
    return (await this.parentOf(writer)) ?? this.checkout;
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
    this.#opened?.checkout.queue.forgetGroup(requestId);
  }

  #open(): { repository: Repository; checkout: Target } {
    if (this.#opened && !this.#opened.repository.isOutdated) return this.#opened;
    const repository = new Repository(this.#root, repositoryOptions(this.around));
    const queue = new LandingQueue({
      repository,
      target: repository.checkout.files,
      unlanded: (requestId) => this.#redWork(requestId),
      onGate: (event) => this.#announceGate(event),
      onLanded: (landings, gate) => this.#landed(landings, gate),
      whileBusy: (work) => void this.around.chore('landing work', () => work),
    });
    this.#opened = { repository, checkout: { queue, snapshot: (include) => repository.snapshot(include) } };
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
      onLanded: async (landings) => {
        const pinned = await this.#pinned(landings);
        await store.write(async (tx) => {
          for (const landed of pinned) await recordMerged(tx, landed, parentId);
        });
      },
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

  async #landed(landings: Landing[], gate: GateResult | undefined): Promise<void> {
    const { store, settingsAt, chore } = this.around;
    const { repository } = this;
    const [first, last] = [landings[0], landings.at(-1)];
    if (!first || !last) return;
    const change = await store.read.changes.get(first.piece.id);
    const commands = settingsAt({ project: change.project, checkout: this.#root }).config.agent.worktrees.setupCommands;
    const whole = { base: first.work.base, tree: last.work.tree };
    const [pinned, head, installs = []] = await Promise.all([
      this.#pinned(landings),
      repository.position(),
      chore('looking for new dependencies', () =>
        repository.installsAfter(whole, { commands, project: relative(this.#root, change.project) }),
      ),
    ]);
    await store.write(async (tx) => {
      for (const landed of pinned) await recordLanded(tx, landed, { gate: gate ?? null, head });
      await offerInstalls(tx, change, installs);
    });
  }

  /** Landed work stays pinned for a time, for its diff and for undo. If git fails here, it has landed all the same. */
  #pinned(landings: Landing[]): Promise<Landed[]> {
    const { repository } = this;
    const pin = async (landing: Landing): Promise<Landed> => {
      const done = await this.around.chore('pinning landed work', async () => ({
        work: (await repository.pin('landed', landing.piece.id, landing.work)).work,
        files: await repository.changedFiles(landing.work),
      }));
      return { ...landing, files: [], ...done };
    };
    return Promise.all(landings.map(pin));
  }

  /** The event is filed under the root conversation of the work, where its timeline is drawn. */
  async #announceGate({ id, pieceIds: changeIds, result }: GateEvent): Promise<void> {
    await this.around.store.write(async (tx) => {
      const changes = await tx.changes.all({ id: changeIds });
      const writers = await tx.conversations.all({ id: changes.map(({ conversationId }) => conversationId) });
      for (const conversationId of new Set(writers.map(({ rootId }) => rootId))) {
        await tx.journal.append(
          'gate',
          { conversationId, requestId: changes[0]?.requestId },
          { id, changeIds, result },
        );
      }
    });
  }

  /** Finished work that only the gate has kept out. Under review nothing lands along with other work, unseen. */
  async #redWork(requestId: string): Promise<Piece[]> {
    const { store, settingsAt } = this.around;
    const changes = await store.read.changes.all({ requestId, status: ['reopened', 'held'], order: null });
    return changes.flatMap(({ id, work, head, gate, project, status, discards, progress }) => {
      const isRed = gate?.status === 'red' && !gate.redefined && discards.length === 0 && !progress?.isOnlyRead;
      if (!work || work.conflicts || !isRed) return [];
      if (settingsAt({ project, checkout: this.#root }).config.agent.landing === 'review') return [];
      return { id, group: requestId, work, position: head ?? '', isHeld: status === 'held' };
    });
  }
}

/** The conversations, of all or of this one, that have work in a worktree or are members of a running team. */
async function keepers(records: Records, conversationId?: string): Promise<string[]> {
  const teams = await records.teams.all({ status: LIVE_TEAM });
  const members = await records.members.all({ conversationId, teamId: teams.map(({ id }) => id) });
  const changes = (await unsettled(records, conversationId)).filter(isInWorktree);
  return [...changes, ...members].map((each) => each.conversationId);
}

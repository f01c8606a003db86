import type { Conversation, EventData } from '@cadre/protocol';
import type { Piece } from '@cadre/workspace';
import { addressOf } from '../run/active-run.ts';
import { LIVE_TEAM, OPEN_RUN } from '../run/states.ts';
import type { Actor } from '../site/actor.ts';
import type { Site } from '../site/site.ts';
import { Desk } from './desk.ts';

/** A site's checkout and worktrees. A worktree is reserved under the id of the conversation that writes in it. */
export class Desks {
  readonly #site: Site;
  readonly #worktrees = new Map<string, Desk>();
  readonly #reserved = new Set<string>();
  readonly checkout: Desk;

  constructor(site: Site) {
    this.#site = site;
    this.checkout = new Desk(site.checkout, site.repository, {
      written: () => this.#writtenIn(site.checkout),
      unlanded: (requestId) => this.#redWork(requestId),
      onGate: ({ id, pieceIds, result }) => this.announceGate({ id, changeIds: pieceIds, result }),
    });
  }

  get areLanding(): boolean {
    return [this.checkout, ...this.#worktrees.values()].some((desk) => desk.isLanding);
  }

  at(directory: string): Desk {
    if (directory === this.checkout.directory) return this.checkout;
    // Only the outermost work is gated.
    const ungated = { written: () => this.#writtenIn(directory), unlanded: async () => [], onGate: async () => {} };
    const desk = this.#worktrees.get(directory) ?? new Desk(directory, this.#site.repository, ungated);
    this.#worktrees.set(directory, desk);
    return desk;
  }

  /** A specialist works for the nearest ancestor that waits for it in a worktree. Everyone else works for the checkout. */
  async targetOf({ kind, parentId }: Conversation): Promise<Desk> {
    if (kind !== 'specialist' || !parentId) return this.checkout;
    const { read } = this.#site.services.store;
    const worktree = (await read.drafts.find(parentId))?.worktree;
    if (worktree && (await read.runs.count({ conversationId: parentId, status: OPEN_RUN }))) return this.at(worktree);
    return this.targetOf(await read.conversations.get(parentId));
  }

  /** A worktree with a command running in it goes to nobody else. It is released when the site is next opened. */
  keepReserved(conversationId: string): void {
    this.#reserved.add(conversationId);
  }

  /** Gives a conversation's worktree back, unless it has work under way or a team that keeps it. */
  async release(conversationId: string): Promise<void> {
    const { read } = this.#site.services.store;
    if (this.#reserved.has(conversationId)) return;
    const member = await read.members.find(conversationId);
    const isKept = member && LIVE_TEAM.includes((await read.teams.get(member.teamId)).status);
    if (isKept || (await read.drafts.find(conversationId))) return;
    // Removing a surplus worktree takes a while, and nobody need wait for it.
    void this.#site.chore('releasing a worktree', async () => this.#site.repository?.worktrees.release(conversationId));
  }

  async clearTeam(teamId: string): Promise<void> {
    for (const { conversationId } of await this.#site.services.store.read.members.all({ teamId })) {
      await this.release(conversationId);
    }
  }

  async recover(): Promise<void> {
    const { repository, services } = this.#site;
    if (!repository) return;
    const { read } = services.store;
    const teams = await read.teams.all({ status: LIVE_TEAM });
    const keepers = [
      ...(await read.drafts.all({})),
      ...(await read.members.all({ teamId: teams.map(({ id }) => id) })),
    ];
    await repository.recover();
    await repository.worktrees.releaseAllBut(keepers.map(({ conversationId }) => conversationId));
  }

  forgetRequest(requestId: string): void {
    this.checkout.forgetRequest(requestId);
  }

  /** The event is filed under the root conversation of the work, where its timeline is drawn. */
  async announceGate(gate: EventData['gate']): Promise<void> {
    await this.#site.services.store.write(async (tx) => {
      const changes = await tx.changes.all({ id: gate.changeIds });
      const writers = await tx.conversations.all({ id: changes.map(({ conversationId }) => conversationId) });
      for (const conversationId of new Set(writers.map(({ rootId }) => rootId))) {
        await tx.journal.append('gate', { conversationId, requestId: changes[0]?.requestId }, gate);
      }
    });
  }

  /** The holder may itself be waiting for the user, so a wait for it is never silent. */
  async announceIfHeld({ directory, isHeldByWriter }: Desk, waiter: Actor): Promise<void> {
    if (!isHeldByWriter) return;
    await this.#site.services.store.write((tx) => tx.journal.append('blocked', addressOf(waiter), { directory }));
  }

  async #writtenIn(directory: string): Promise<string[]> {
    const drafts = await this.#site.services.store.read.drafts.all({});
    return drafts.flatMap(({ isolated, worktree, target, touched }) =>
      (isolated ? worktree : target) === directory ? touched : [],
    );
  }

  /** Finished work that only the gate has kept out. Under review nothing lands along with other work, unseen. */
  async #redWork(requestId: string): Promise<Piece[]> {
    const { services, checkout } = this.#site;
    const { read } = services.store;
    const pieces: Piece[] = [];
    for (const { id, work, head, gate, project, status } of await read.changes.all({
      requestId,
      status: ['reopened', 'held'],
    })) {
      if (!work || work.conflicts || gate?.status !== 'red') continue;
      if (services.settingsAt({ project, checkout }).config.agent.landing === 'review') continue;
      if (!(await read.drafts.count({ changeId: id, isolated: false })))
        pieces.push({ id, group: requestId, work, head: head ?? undefined, isHeld: status === 'held' });
    }
    return pieces;
  }
}

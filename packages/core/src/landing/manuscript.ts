import type { Change } from '@cadre/protocol';
import type { Settings } from '@cadre/settings';
import { type Draft, newId, type Records } from '@cadre/store';
import type { Gate } from '@cadre/workspace';
import { addressOf } from '../run/active-run.ts';
import { post } from '../run/mail.ts';
import type { Actor } from '../site/actor.ts';
import { saveChange } from './changes.ts';
import type { Desk } from './desk.ts';
import { gateFor } from './gate.ts';

/** One change: a file tool's, to this path in the repository, or else a command's. */
export interface Deed {
  path?: string;
  /** The command goes on in the background. */
  outlasts?: boolean;
}

export function blankDraft(conversationId: string, target: string, isolated: boolean): Draft {
  return {
    conversationId,
    changeId: newId(),
    target,
    isolated,
    worktree: null,
    base: null,
    conflicts: {},
    resetTo: null,
    head: null,
    touched: [],
    seen: null,
    writing: null,
    unmeasuredFrom: null,
    reliedOn: [],
    startedAt: Date.now(),
  };
}

/** One piece of work from its first edit until it has landed or is held. Its state is stored as a draft. */
export abstract class Manuscript {
  protected readonly writer: Actor;
  protected readonly target: Desk;
  protected draft: Draft;
  isClosed = false;

  constructor(writer: Actor, draft: Draft) {
    this.writer = writer;
    this.draft = draft;
    this.target = writer.site.desks.at(draft.target);
  }

  /** Where its edits are made, once that place is ready. */
  abstract desk(): Promise<Desk>;
  /** Makes one change, with the desk held. */
  abstract change<Result>(deed: Deed, job: () => Promise<Result>): Promise<Result>;
  /** Lands the work, holds it, or sends it back to its writer by mail. */
  abstract deliver(settings: Settings): Promise<void>;
  /** Keeps the work of a writer that cannot go on. `settings` is given when there is time to run the gate. */
  abstract abandon(reason: string, settings?: Settings): Promise<void>;

  protected get isOutermost(): boolean {
    return this.target === this.writer.site.desks.checkout;
  }

  protected async gate(settings: Settings): Promise<Gate | undefined> {
    const { skipGate } = await this.writer.services.store.read.requests.get(this.writer.requestId);
    return this.isOutermost && !skipGate ? gateFor(this.writer, settings) : undefined;
  }

  protected stored(): Promise<Change | undefined> {
    return this.writer.services.store.read.changes.find(this.draft.changeId);
  }

  protected touching({ path }: Deed): string[] {
    const { touched } = this.draft;
    return path === undefined || touched.includes(path) ? touched : [...touched, path];
  }

  protected async save(patch: Partial<Draft>): Promise<void> {
    this.draft = await this.writer.services.store.write((tx) => tx.drafts.update(this.draft.conversationId, patch));
  }

  protected show(patch: Partial<Change>): Promise<Change> {
    return this.writer.services.store.write((tx) => saveChange(tx, this.writer, this.draft, patch));
  }

  protected async reopen(feedback: string, change: Partial<Change>, draft: Partial<Draft> = {}): Promise<void> {
    this.draft = await this.writer.services.store.write(async (tx) => {
      await saveChange(tx, this.writer, this.draft, { ...change, status: 'reopened' });
      await post(tx, addressOf(this.writer), { source: 'gate', text: feedback });
      return tx.drafts.update(this.draft.conversationId, { ...this.draft, ...draft });
    });
  }

  /** Ends it in its final state, or with none if it never came to anything. */
  protected async close(change: Partial<Change> | undefined, also?: (tx: Records) => Promise<unknown>): Promise<void> {
    await this.writer.services.store.write(async (tx) => {
      if (change) await saveChange(tx, this.writer, this.draft, change);
      await tx.drafts.remove({ conversationId: this.draft.conversationId });
      await also?.(tx);
    });
    this.isClosed = true;
  }

  /** For work that changes nothing. An earlier version of it stays pinned. */
  protected async closeEmpty(): Promise<void> {
    const earlier = await this.stored();
    await this.close(earlier && { status: 'discarded', ref: null, reason: 'Its writer took the edits back.' });
    if (earlier?.work) await this.target.repository.keep('landed', earlier.id, earlier.work);
  }
}

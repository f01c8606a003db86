import type { Conversation } from '@cadre/protocol';
import type { Records, Store } from '@cadre/store';
import type { SettingsNow } from '../base/location.ts';
import type { Address } from './mail.ts';
import type { Seat } from './seat.ts';

/** A run or a background job: work on behalf of a conversation, within a request, that can be stopped. */
export interface Actor {
  /** The run's or the job's. */
  readonly id: string;
  readonly requestId: string;
  readonly store: Store;
  /** Kept up to date while it works. */
  conversation: Conversation;
  readonly seat: Seat;
  readonly signal: AbortSignal;
  /** As the files are now, whether the user has trusted them or not. */
  settings(): SettingsNow;
}

/** The reason with which an actor's signal aborts. */
export class Stopped extends Error {
  constructor() {
    super('It was stopped.');
  }
}

/** Ends a job or a call in the transaction that records its end, and says what came of it. */
export type Commit = (tx: Records) => Promise<string>;

export function addressOf({ conversation, requestId }: Actor): Address {
  return { conversationId: conversation.id, requestId };
}

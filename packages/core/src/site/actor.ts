import type { Conversation } from '@cadre/protocol';
import type { Records } from '@cadre/store';
import type { Services } from '../services.ts';
import type { Presence } from './presence.ts';
import type { Site } from './site.ts';

/** A run or a background job: work on behalf of a conversation, within a request, that can be stopped. */
export interface Actor {
  /** The run's or the job's. */
  readonly id: string;
  readonly requestId: string;
  readonly services: Services;
  readonly site: Site;
  /** Kept up to date while it works. */
  conversation: Conversation;
  readonly presence: Presence;
  readonly signal: AbortSignal;
}

/** The reason with which an actor's signal aborts. */
export class Stopped extends Error {
  constructor() {
    super('It was stopped.');
  }
}

/** Ends a job or a call in the transaction that records its end, and says what came of it. */
export type Commit = (tx: Records) => Promise<string>;

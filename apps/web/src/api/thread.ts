import type { CadreEvent, Conversation, Mail, ResponseOf, StoredEntry } from '@cadre/protocol';
import { coalesce } from '../lib/coalesce.ts';
import { createStore } from '../lib/store.ts';
import { call, isNotFound } from './client.ts';
import { LiveReply } from './live-reply.ts';

const TRANSCRIPT = 'GET /conversations/:id/transcript';
const PAGE = 40;
const LONGEST_PAGE = 1000;

export interface ThreadState {
  conversation: Conversation | null;
  entries: StoredEntry[];
  hasEarlier: boolean;
  inbox: Mail[];
  live: LiveReply;
  /** It has been deleted, or never was. */
  isGone: boolean;
  error: Error | null;
}

function withoutRewound(entries: StoredEntry[]): StoredEntry[] {
  const cuts = entries.flatMap(({ seq, entry }) => (entry.kind === 'rewound' ? { from: entry.from, to: seq } : []));
  return entries.filter(({ seq }) => !cuts.some(({ from, to }) => seq >= from && seq < to));
}

function union(some: StoredEntry[], others: StoredEntry[]): StoredEntry[] {
  const bySeq = new Map([...others, ...some].map((entry) => [entry.seq, entry]));
  return withoutRewound([...bySeq.values()].sort((a, b) => a.seq - b.seq));
}

function stillUnread(inbox: Mail[], read: StoredEntry[]): Mail[] {
  return inbox.filter(
    ({ message }) => !read.some(({ entry }) => entry.kind === 'message' && entry.text === message.text),
  );
}

/** A conversation's transcript. Pages and events are joined by sequence number, so their order of arrival is free. */
export class Thread {
  readonly state = createStore<ThreadState>({
    conversation: null,
    entries: [],
    hasEarlier: false,
    inbox: [],
    live: new LiveReply(),
    isGone: false,
    error: null,
  });
  readonly id: string;
  /** Entries may have been missed after this one. */
  #gapAfter: number | null = 0;

  constructor(id: string) {
    this.id = id;
  }

  /** Call whenever events may have been missed. */
  reload(): void {
    this.#gapAfter ??= this.state.get().entries.at(-1)?.seq ?? 0;
    this.#update({ live: new LiveReply() });
    void this.#readLatest();
  }

  async loadEarlier(limit = PAGE): Promise<void> {
    const before = this.state.get().entries[0]?.seq;
    const { entries, hasEarlier } = await call(TRANSCRIPT, { id: this.id, query: { before, limit } });
    const held = this.state.get().entries;
    if (held[0]?.seq === before) this.#update({ entries: union(held, entries), hasEarlier });
  }

  /** Loads earlier entries, until it holds the one with this sequence number. */
  async reach(seq: number): Promise<void> {
    const first = (): number => this.state.get().entries[0]?.seq ?? 0;
    // Sequence numbers are shared by all conversations, so their distance is only an upper bound.
    while (this.state.get().hasEarlier && first() > seq) await this.loadEarlier(Math.min(first() - seq, LONGEST_PAGE));
  }

  receive(event: CadreEvent): void {
    if (event.type === 'delta') this.state.get().live.add(event.data);
    if (event.type === 'retry') this.#update({ live: new LiveReply() });
    if (event.type === 'run' && event.data.endedAt) this.#update({ live: new LiveReply() });
    if (event.type === 'conversation') this.#update({ conversation: event.data, isGone: event.data.isDeleted });
    if (event.type === 'entry') this.#append({ seq: event.seq, at: event.at, runId: event.runId, entry: event.data });
    const mayChangeInbox = event.type === 'run' || (event.type === 'entry' && event.data.kind === 'message');
    const isRewound = event.type === 'entry' && event.data.kind === 'rewound';
    if (event.type === 'mail' || isRewound || (mayChangeInbox && this.state.get().inbox.length > 0))
      void this.#readLatest();
  }

  /** Takes the conversation from an answer, unless a later event has overtaken that. */
  learn(conversation: Conversation): void {
    const known = this.state.get().conversation;
    const isOvertaken = known && (known.isDeleted || known.updatedAt > conversation.updatedAt);
    if (!isOvertaken) this.#update({ conversation, isGone: false });
  }

  #append(stored: StoredEntry): void {
    const { entries, inbox, live } = this.state.get();
    this.#update({
      entries: union(entries, [stored]),
      inbox: stillUnread(inbox, [stored]),
      live: ['reply', 'fragment'].includes(stored.entry.kind) ? new LiveReply() : live,
    });
  }

  readonly #readLatest = coalesce(async () => {
    const { live } = this.state.get();
    try {
      const page = await call(TRANSCRIPT, { id: this.id, query: { limit: PAGE } });
      // Should the reply have ended meanwhile, this goes to one that is no longer shown.
      if (page.streaming) live.begin(page.streaming);
      this.#join(page);
      this.learn(page.conversation);
    } catch (error) {
      this.#update({ error: error as Error, isGone: isNotFound(error as Error) });
    }
  }, 50);

  #join(page: ResponseOf<typeof TRANSCRIPT>): void {
    const held = this.state.get();
    const first = page.entries[0]?.seq ?? 0;
    const last = page.entries.at(-1)?.seq ?? 0;
    const connects = this.#gapAfter === null || first <= this.#gapAfter;
    const kept = connects ? held.entries : held.entries.filter(({ seq }) => seq >= first);
    const entries = union(kept, page.entries);
    this.#gapAfter = null;
    this.#update({
      entries,
      hasEarlier: (entries[0]?.seq ?? first) < first ? held.hasEarlier : page.hasEarlier,
      inbox: stillUnread(
        page.inbox,
        kept.filter(({ seq }) => seq > last),
      ),
      error: null,
    });
  }

  #update(change: Partial<ThreadState>): void {
    this.state.set({ ...this.state.get(), ...change });
  }
}

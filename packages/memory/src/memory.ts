import type { Fact } from '@cadre/protocol';
import type { Store } from '@cadre/store';
import type { CaptureRequest } from './capture/capture.ts';
import type { ImportedFact } from './curate.ts';
import { type Embedder, Meanings } from './meanings.ts';
import type { Found } from './recall/conversations.ts';
import type { Recalled, RecallRequest } from './recall/recall.ts';
import type { Services } from './services.ts';

export interface MemoryOptions {
  store: Store;
  /** The model of `memory.embedding`, if it is set. While it fails or is slow, text search answers alone. */
  embedder: () => Embedder | undefined;
  /** Known key values, which are never stored. */
  secrets: () => string[];
  /** Told why the embedding model is being done without. */
  warn?: (message: string) => void;
}

/** Long-term memory. Each part loads on first use, since all of them need the stemmers. */
export class Memory {
  readonly #services: Services;

  constructor({ store, embedder, secrets, warn = () => {} }: MemoryOptions) {
    this.#services = { store, secrets, meanings: new Meanings(store, embedder, warn) };
  }

  /** The block for a message or brief, or undefined if there is nothing to say. */
  async recall(request: RecallRequest): Promise<Recalled | undefined> {
    if (request.told.length === 0 && (await this.#services.store.read.facts.index.size(undefined)) === 0)
      return undefined;
    return (await import('./recall/recall.ts')).recall(this.#services, request);
  }

  /** Ranked as recall ranks when `q` is given, else latest first and without members' briefs. With no project, the facts of every project. */
  async list(args: { q?: string; project?: string; conversationId?: string; limit: number }): Promise<Fact[]> {
    return (await import('./recall/recall.ts')).list(this.#services, args);
  }

  /** The result of `memory_search`. */
  async search(args: { query: string; project: string; conversationId: string; limit?: number }): Promise<string> {
    return (await import('./recall/tools.ts')).search(this.#services, args);
  }

  /** The result of `memory_expand`. */
  async expand(args: { id: string; project: string }): Promise<string> {
    return (await import('./recall/tools.ts')).expand(this.#services, args);
  }

  /** The root conversations whose title or messages match: titles first, then the latest. */
  async findConversations(args: { q: string; project?: string; limit: number }): Promise<Found[]> {
    return (await import('./recall/conversations.ts')).findConversations(this.#services, args);
  }

  async indexConversations(): Promise<void> {
    return (await import('./recall/transcripts.ts')).catchUp(this.#services);
  }

  /** Safe to repeat. Returns one line for the log: what was kept, what was skipped and why. */
  async capture(request: CaptureRequest): Promise<string> {
    return (await import('./capture/capture.ts')).capture(this.#services, request);
  }

  async rememberBrief(args: { text: string; project: string; conversationId: string }): Promise<void> {
    return (await import('./capture/capture.ts')).rememberBrief(this.#services, args);
  }

  /** Skips blank texts, duplicates and texts that hold a secret. */
  async import(facts: ImportedFact[]): Promise<{ imported: number; skipped: number }> {
    return (await import('./curate.ts')).importFacts(this.#services, facts);
  }

  /** In the order learned. */
  async export(): Promise<Fact[]> {
    return (await import('./curate.ts')).exportFacts(this.#services);
  }

  async edit(id: string, text: string): Promise<Fact> {
    return (await import('./curate.ts')).edit(this.#services, id, text);
  }

  /** The fact is never captured again, though it can be imported. No agent finds the messages that state it either. */
  async forget(id: string): Promise<void> {
    return (await import('./curate.ts')).forget(this.#services, id);
  }

  /** For a project whose folder has moved. What was forgotten there stays forgotten. */
  async moveProject(from: string, to: string): Promise<void> {
    return (await import('./curate.ts')).moveProject(this.#services, from, to);
  }
}

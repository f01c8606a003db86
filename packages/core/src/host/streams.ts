import type { LiveEvent } from '@cadre/protocol';

type Partial = Record<'text' | 'reasoning', string>;

/** The replies that are being streamed. They are shown as they come, and stored only when whole. */
export class Streams {
  readonly #partials = new Map<string, Partial>();
  readonly #listeners = new Set<(event: LiveEvent) => void>();

  subscribe(listener: (event: LiveEvent) => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  partial(conversationId: string): Partial | null {
    return this.#partials.get(conversationId) ?? null;
  }

  add(conversationId: string, channel: keyof Partial, text: string): void {
    const partial = this.#partials.get(conversationId) ?? { text: '', reasoning: '' };
    const offset = partial[channel].length;
    partial[channel] += text;
    this.#partials.set(conversationId, partial);
    this.#emit({ type: 'delta', conversationId, data: { channel, text, offset } });
  }

  /** The reply will start again. */
  retry(conversationId: string): void {
    this.end(conversationId);
    this.#emit({ type: 'retry', conversationId, data: {} });
  }

  end(conversationId: string): void {
    this.#partials.delete(conversationId);
  }

  #emit(event: LiveEvent): void {
    for (const listener of this.#listeners) listener(event);
  }
}

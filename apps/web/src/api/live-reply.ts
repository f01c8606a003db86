import type { LiveEvent } from '@cadre/protocol';
import { coalesce } from '../lib/coalesce.ts';
import { createStore } from '../lib/store.ts';
import { StreamedText } from './streamed-text.ts';

const REDRAW_MS = 60;

interface Progress {
  text: string;
  reasoning: string;
  /** Why the model call is being made again. */
  retry: string | null;
}

/** One reply as it streams. */
export class LiveReply {
  readonly progress = createStore<Progress>({ text: '', reasoning: '', retry: null });
  readonly #channels = { text: new StreamedText(), reasoning: new StreamedText() };

  readonly #publish = coalesce(() => {
    this.progress.set({ text: this.#channels.text.text, reasoning: this.#channels.reasoning.text, retry: null });
  }, REDRAW_MS);

  begin(snapshot: { text: string; reasoning: string }): void {
    this.#channels.text.begin(snapshot.text);
    this.#channels.reasoning.begin(snapshot.reasoning);
    void this.#publish();
  }

  add({ channel, offset, text }: Extract<LiveEvent, { type: 'delta' }>['data']): void {
    this.#channels[channel].add(offset, text);
    void this.#publish();
  }

  static after(retry: string): LiveReply {
    const reply = new LiveReply();
    reply.progress.set({ text: '', reasoning: '', retry });
    return reply;
  }
}

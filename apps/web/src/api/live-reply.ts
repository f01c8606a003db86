import type { LiveEvent } from '@cadre/protocol';
import { coalesce } from '../lib/coalesce.ts';
import { createStore } from '../lib/store.ts';
import { StreamedText } from './streamed-text.ts';

const REDRAW_MS = 40;

interface Progress {
  text: string;
  reasoning: string;
}

const due = new Set<() => void>();

/** Replies take turns at being drawn, so sixteen of them cost the page no more than one. */
const drawNext = coalesce(() => {
  const [draw] = due;
  if (!draw) return;
  due.delete(draw);
  draw();
  void drawNext();
}, REDRAW_MS);

/** One reply as it streams. */
export class LiveReply {
  readonly progress = createStore<Progress>({ text: '', reasoning: '' });
  readonly #channels = { text: new StreamedText(), reasoning: new StreamedText() };

  begin(snapshot: { text: string; reasoning: string }): void {
    this.#channels.text.begin(snapshot.text);
    this.#channels.reasoning.begin(snapshot.reasoning);
    this.#awaitTurn();
  }

  add({ channel, offset, text }: Extract<LiveEvent, { type: 'delta' }>['data']): void {
    this.#channels[channel].add(offset, text);
    this.#awaitTurn();
  }

  #awaitTurn(): void {
    due.add(this.#draw);
    void drawNext();
  }

  readonly #draw = (): void => {
    this.progress.set({ text: this.#channels.text.text, reasoning: this.#channels.reasoning.text });
  };
}

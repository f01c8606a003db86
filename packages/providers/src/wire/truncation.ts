import type { ModelRequest, Turn } from '../types.ts';

/** No server's window is so small that it would cut a shorter prompt. */
const MIN_TRUNCATED_TOKENS = 2200;
/** Estimates are rough, so by itself only a count well below one is a sign of truncation. */
const TRUNCATED_SHARE = 0.6;
/** With another sign, a count below this share is one too. */
const SUSPECT_SHARE = 0.95;
/** Ollama cuts a prompt to within a few tokens of its window, which is a power of two. */
const WINDOW_SLACK = 4;
const MIN_TELLING_GROWTH = 300;

interface Counts {
  /** Cadre's estimate of a prompt's tokens. */
  sent: number;
  /** The server's count of them. */
  counted: number;
}

/** Finds out, by its counts of tokens, that a server drops the excess of a prompt without a word. */
export class Truncation {
  /** By a conversation's first turn. */
  private readonly previous = new WeakMap<Turn, Counts>();

  showsIn({ history: [first] }: ModelRequest, { sent, counted }: Counts): boolean {
    const before = (first && this.previous.get(first)) ?? { sent, counted };
    if (first) this.previous.set(first, { sent, counted });
    if (sent < MIN_TRUNCATED_TOKENS || counted >= sent * SUSPECT_SHARE) return false;
    const fillsWindow = Math.abs(counted - 2 ** Math.round(Math.log2(counted))) <= WINDOW_SLACK;
    const growth = sent - before.sent;
    const hasStoppedGrowing = growth > MIN_TELLING_GROWTH && counted - before.counted < growth / 4;
    return counted < sent * TRUNCATED_SHARE || fillsWindow || hasStoppedGrowing;
  }
}

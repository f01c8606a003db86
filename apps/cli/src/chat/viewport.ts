import wrapAnsi from 'wrap-ansi';
import { plain, styled } from '../terminal/output.ts';
import type { Passage } from './transcript.ts';

export function wrapped([text, style]: Passage, width: number): string[] {
  const rows = wrapAnsi(plain(text).replaceAll('\t', '  '), width, { hard: true, trim: false }).split('\n');
  return style ? rows.map((row) => styled(style, row, process.stdout)) : rows;
}

/** A window on the end of a transcript. While it is scrolled back, new text does not move it. */
export class Viewport {
  /** How many rows lie below it. */
  #offset = 0;
  #passages: Passage[] = [];
  /** Wrapping is slow, so each frame keeps the rows of the one before. */
  #wrapped = new Map<string, string[]>();
  height = process.stdout.rows;
  isAtTop = false;

  get isScrolled(): boolean {
    return this.#offset > 0;
  }

  scroll(rows: number): void {
    this.#offset = Math.max(0, this.#offset + rows);
  }

  toEnd(): void {
    this.#offset = 0;
  }

  replace(passages: Passage[]): void {
    this.#passages = passages;
  }

  rows(latest: Passage[], width: number, height: number): string[] {
    if (!this.isScrolled) this.#passages = latest;
    const rows = this.#lastRows(width, this.#offset + height + 1);
    this.height = height;
    this.isAtTop = rows.length <= this.#offset + height;
    this.#offset = Math.min(this.#offset, Math.max(0, rows.length - height));
    return rows.slice(0, rows.length - this.#offset).slice(-height);
  }

  #lastRows(width: number, count: number): string[] {
    const before = this.#wrapped;
    this.#wrapped = new Map();
    const upwards: string[] = [];
    for (const [text, style] of this.#passages.toReversed()) {
      for (const line of text.split('\n').reverse()) {
        if (upwards.length >= count) return upwards.reverse();
        const key = `${width} ${style} ${line}`;
        const rows = before.get(key) ?? wrapped([line, style], width);
        this.#wrapped.set(key, rows);
        for (const row of rows.toReversed()) upwards.push(row);
      }
    }
    return upwards.reverse();
  }
}

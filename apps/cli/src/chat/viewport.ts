import { fitted, linesOf, type Passage, wrapped } from './passage.ts';

/** A window on the end of a transcript. While it is scrolled back, new text does not move it. */
export class Viewport {
  /** How many rows lie below it. */
  #offset = 0;
  #passages: Passage[] = [];
  /** What the next frame must not leave above the window. */
  #start: Passage | undefined;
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

  /** With `start`, only as far as leaves that passage in view. */
  toEnd(start?: Passage): void {
    this.#offset = 0;
    this.#start = start;
  }

  replace(passages: Passage[]): void {
    this.#passages = passages;
  }

  rows(latest: Passage[], width: number, height: number): string[] {
    if (!this.isScrolled) this.#passages = latest;
    if (this.#start) {
      const below = latest.slice(latest.indexOf(this.#start)).flatMap((passage) => wrapped(passage, width));
      this.#offset = Math.max(0, below.length - height);
      this.#start = undefined;
    }
    const rows = this.#lastRows(width, this.#offset + height + 1);
    this.height = height;
    this.isAtTop = rows.length <= this.#offset + height;
    this.#offset = Math.min(this.#offset, Math.max(0, rows.length - height));
    return rows.slice(0, rows.length - this.#offset).slice(-height);
  }

  #lastRows(width: number, count: number): string[] {
    const before = this.#wrapped;
    this.#wrapped = new Map();
    const kept = (key: string, make: () => string[]): string[] => {
      const rows = before.get(`${width} ${key}`) ?? make();
      this.#wrapped.set(`${width} ${key}`, rows);
      return rows;
    };
    const upwards: string[] = [];
    for (const passage of this.#passages.toReversed()) {
      for (const line of kept(`${passage[1]} ${passage[0]}`, () => linesOf(passage, width)).toReversed()) {
        if (upwards.length >= count) return upwards.reverse();
        for (const row of kept(`line ${line}`, () => fitted(line, width)).toReversed()) upwards.push(row);
      }
    }
    return upwards.reverse();
  }
}

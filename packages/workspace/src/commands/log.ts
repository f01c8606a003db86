import { appendFileSync, statSync } from 'node:fs';
import { readBytes } from '../disk/system.ts';

const LARGEST_BYTES = 64 << 20;
const LONGEST_SEARCHED = 8 << 20;
const FAILURE = /^[ \t]{0,20}(not ok|FAIL|--- FAIL|\[?ERROR|\w{0,40}[eE]rror\b|Traceback|panic|✖|×).*(\n.*){0,12}/gm;
const FULL = '\n[The log is full. What the command prints from here on is not kept.]\n';

/** A command's whole output, in a file, and how far it has been read. */
export class Log {
  readonly file: string;
  /** What its command is still drawing, such as a progress bar. */
  pending: () => string = () => '';
  #size: number;
  #read = 0;

  constructor(file: string) {
    this.file = file;
    this.#size = statSync(file).size;
  }

  get unread(): number {
    return this.#size - this.#read;
  }

  add(text: string): void {
    if (!text || this.#size > LARGEST_BYTES) return;
    const bytes = Buffer.from(this.#size + Buffer.byteLength(text) > LARGEST_BYTES ? text + FULL : text);
    try {
      appendFileSync(this.file, bytes);
      this.#size += bytes.length;
    } catch {
      // A full disk must not end Cadre from inside a stream's listener. The command's result still has its excerpt.
    }
  }

  /** The next whole lines that fit, and where the rest is. */
  take(room: number): string {
    const bytes = readBytes(this.file, this.#read, Math.min(room, this.unread));
    const length = bytes.length < this.unread ? bytes.lastIndexOf('\n') + 1 || bytes.length : bytes.length;
    this.#read += length;
    const rest =
      this.unread > 0
        ? `[${this.unread} more bytes: use read_output again, or grep ${this.file}]`
        : this.pending().slice(-room / 10);
    return bytes.toString('utf8', 0, length) + rest;
  }

  /** The first lines that tell of a failure, with those after them, between the `head` and `tail` characters. */
  failuresWithin(head: number, tail: number, room: number): string {
    const middle = readBytes(this.file, 0, Math.min(this.#size, LONGEST_SEARCHED)).toString().slice(head, -tail);
    let found = '';
    for (const [passage] of middle.matchAll(FAILURE)) {
      found += `${passage}\n`;
      if (found.length >= room) break;
    }
    return found.slice(0, room).trimEnd();
  }

  /** The end of what has not been read. If that is not all of it, it stays unread. */
  takeEnd(room: number): string {
    return this.unread <= room ? this.take(room) : `[…]\n${readBytes(this.file, this.#size - room, room)}`;
  }
}

import type { Readable } from 'node:stream';
import { SecretMask } from '../secrets/mask.ts';

const HEAD_CHARS = 20_000;
const TAIL_CHARS = 40_000;

/** The start and the end of a text of any length, in bounded memory. */
class Excerpt {
  #head = '';
  #tail = '';
  #length = 0;

  add(text: string): void {
    const room = HEAD_CHARS - this.#head.length;
    this.#length += text.length;
    this.#head += text.slice(0, room);
    this.#tail += text.slice(room);
    if (this.#tail.length > 2 * TAIL_CHARS) this.#tail = this.#tail.slice(-TAIL_CHARS);
  }

  toString(): string {
    const omitted = this.#length - HEAD_CHARS - TAIL_CHARS;
    if (omitted <= 0) return this.#head + this.#tail;
    return `${this.#head}\n[cut: ${omitted} characters left out]\n${this.#tail.slice(-TAIL_CHARS)}`.toWellFormed();
  }
}

/** What a command has printed, with secrets masked. */
export class Output {
  readonly #secrets: string[];
  readonly #excerpts = { output: new Excerpt(), stdout: new Excerpt(), stderr: new Excerpt() };

  constructor(secrets: string[]) {
    this.#secrets = secrets;
  }

  /** Resolves when the stream has closed. */
  record(name: 'stdout' | 'stderr', stream: Readable): Promise<void> {
    const mask = new SecretMask(this.#secrets);
    stream.setEncoding('utf8').on('data', (chunk: string) => this.add(name, mask.push(chunk)));
    return new Promise((resolve) => stream.once('close', () => resolve(this.add(name, mask.end()))));
  }

  add(name: 'stdout' | 'stderr', text: string): void {
    this.#excerpts[name].add(text);
    this.#excerpts.output.add(text);
  }

  texts(): { output: string; stdout: string; stderr: string } {
    const { output, stdout, stderr } = this.#excerpts;
    return { output: String(output), stdout: String(stdout), stderr: String(stderr) };
  }
}

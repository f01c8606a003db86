import type { Readable } from 'node:stream';
import { masked, SecretMask } from '../secrets/mask.ts';
import type { Command } from './command.ts';

import { PlainText } from './plain-text.ts';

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

/** What a command has printed, with secrets masked: each stream as it is, and both together as plain text. */
export class Output {
  readonly #secrets: string[];
  readonly #onText: Command['onOutput'];
  readonly #plain = { stdout: new PlainText(), stderr: new PlainText() };
  readonly #excerpts = { output: new Excerpt(), stdout: new Excerpt(), stderr: new Excerpt() };

  constructor(secrets: string[], onText?: Command['onOutput']) {
    this.#secrets = secrets;
    this.#onText = onText;
  }

  /** Resolves when the stream has closed. */
  record(name: 'stdout' | 'stderr', stream: Readable): Promise<void> {
    // A colour code in the middle of a secret hides it from the first mask.
    const [mask, plain, plainMask] = [new SecretMask(this.#secrets), this.#plain[name], new SecretMask(this.#secrets)];
    const take = (text: string): void => this.add(name, text, plainMask.push(plain.push(text)));
    stream.setEncoding('utf8').on('data', (chunk: string) => take(mask.push(chunk)));
    return new Promise((resolve) =>
      stream.once('close', () => {
        take(mask.end());
        resolve(this.add(name, '', plainMask.push(plain.end()) + plainMask.end()));
      }),
    );
  }

  add(name: 'stdout' | 'stderr', text: string, plain: string = text): void {
    this.#excerpts[name].add(text);
    this.#excerpts.output.add(plain);
    this.#onText?.(plain, () => masked(this.#plain.stdout.pending + this.#plain.stderr.pending, this.#secrets));
  }

  texts(): { output: string; stdout: string; stderr: string } {
    const { output, stdout, stderr } = this.#excerpts;
    return { output: String(output), stdout: String(stdout), stderr: String(stderr) };
  }
}

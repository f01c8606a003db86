import { appendFileSync, mkdirSync, renameSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { messageOf } from '@cadre/protocol';

const MAX_BYTES = 5_000_000;
const FLUSH_AFTER_MS = 500;

/** A file and one older generation of it. It is opened for each batch, so that several processes can share it. */
export class LogFile {
  readonly #path: string;
  #batch = '';
  #hasFailed = false;

  constructor(path: string) {
    this.#path = path;
  }

  append(line: string): void {
    if (!this.#batch) setTimeout(() => this.flush(), FLUSH_AFTER_MS).unref();
    this.#batch += `${line}\n`;
  }

  flush(): void {
    const batch = this.#batch;
    if (!batch) return;
    this.#batch = '';
    try {
      const size = statSync(this.#path, { throwIfNoEntry: false })?.size;
      if (size === undefined) mkdirSync(dirname(this.#path), { recursive: true });
      else if (size >= MAX_BYTES) renameSync(this.#path, `${this.#path}.1`);
      appendFileSync(this.#path, batch, { mode: 0o600 });
    } catch (error) {
      if (!this.#hasFailed)
        console.error(`The log cannot be written, and work goes on without it: ${messageOf(error)}`);
      this.#hasFailed = true;
    }
  }
}

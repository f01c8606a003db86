import { statSync } from 'node:fs';
import { readRecord, stampOf, writeRecord } from './entries.ts';

const VALID_MS = 3_600_000;

/** That a program has lately been seen to work. Trying it anew would be a good part of a short request. */
export class Proof {
  readonly #file: string;
  readonly #program: string | undefined;

  constructor(file: string, program: string | undefined) {
    this.#file = file;
    this.#program = program && `${program} ${stampOf(statSync(program, { bigint: true, throwIfNoEntry: false }))}`;
  }

  get holds(): boolean {
    const { program, at = 0 } = readRecord<{ program: string; at: number }>(this.#file) ?? {};
    return program !== undefined && program === this.#program && Math.abs(Date.now() - at) < VALID_MS;
  }

  keep(): void {
    writeRecord(this.#file, { program: this.#program, at: Date.now() });
  }
}

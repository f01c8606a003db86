import type { Entry } from '@cadre/protocol';

/** The replies with which a run has meant to end. They are kept apart from the transcript, which compaction shortens. */
export class Answers {
  #whole: string[] = [];
  /** What the output limit has cut short so far. */
  #begun = '';
  #isRefuted = false;

  get last(): string {
    return this.#whole.at(-1) ?? '';
  }

  /** For a delegator, who has seen none of them: a later "noted" must not replace the report. */
  get all(): string {
    return [...new Set(this.#whole)].filter(Boolean).join('\n\n');
  }

  add(entry: Entry): void {
    if (entry.kind === 'message' && entry.source === 'gate') this.#isRefuted = true;
    if (entry.kind !== 'reply') return;
    this.#begun = entry.calls.length > 0 ? '' : this.#begun + entry.text;
    if (entry.calls.length > 0 || entry.stop === 'unfinished') return;
    // What it said of work that the gate then sent back no longer holds.
    this.#whole = [...(this.#isRefuted ? [] : this.#whole), this.#begun];
    this.#begun = '';
    this.#isRefuted = false;
  }
}

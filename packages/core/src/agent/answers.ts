import type { Entry } from '@cadre/protocol';

/** The replies with which a run has meant to end. They are kept apart from the transcript, which compaction shortens. */
export class Answers {
  #whole: string[] = [];
  /** What the output limit has cut short so far. */
  #begun = '';
  #isRefuted = false;
  /** Which replies followed a repair, and so may correct those before them. */
  readonly #repairs = new Set<number>();

  get last(): string {
    return this.#whole.at(-1) ?? '';
  }

  /** For a delegator, who has seen none of them: a later "noted" or "fixed" must not replace the report. */
  get all(): string {
    const said = this.#whole.map((text, index) => {
      if (!text || this.#whole.indexOf(text) < index) return '';
      return this.#repairs.has(index) ? `After its work was sent back: ${text}` : text;
    });
    return said.filter(Boolean).join('\n\n');
  }

  add(entry: Entry): void {
    if (entry.kind === 'message' && entry.source === 'gate') this.#isRefuted = true;
    if (entry.kind !== 'reply') return;
    this.#begun = entry.calls.length > 0 ? '' : this.#begun + entry.text;
    if (entry.calls.length > 0 || entry.stop === 'unfinished') return;
    if (this.#isRefuted && this.#whole.length > 0) this.#repairs.add(this.#whole.length);
    this.#whole.push(this.#begun);
    this.#begun = '';
    this.#isRefuted = false;
  }
}

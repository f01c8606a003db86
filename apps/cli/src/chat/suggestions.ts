import { beginsCommand } from '@cadre/protocol';
import { describeCommand } from './commands/all.ts';
import type { Listed } from './commands/command.ts';
import type { Passage } from './passage.ts';

const MOST = 6;
const WORD = /^\/[^\s/]*$|(?<=^|\s)@\S*$|(?<=^\/attach )[^\s/~'"]\S*$/;

interface Suggestion {
  text: string;
  label: string;
}

type FindFiles = (text: string, limit: number) => Promise<string[]>;

/** Completions of the `/command` or the `@path` before the cursor. */
export class Suggestions {
  readonly #findFiles: FindFiles;
  readonly #commands: () => Listed[];
  #matches: Suggestion[] = [];
  #search: Promise<void> = Promise.resolve();
  #index = 0;
  word = '';
  /** The user has moved among them, so Enter takes one and does not send. */
  isChosen = false;

  constructor(findFiles: FindFiles, commands: () => Listed[]) {
    this.#commands = commands;
    this.#findFiles = findFiles;
  }

  get areShown(): boolean {
    return this.#matches.length > 0;
  }

  follow(typed: string): Promise<void> {
    const word = WORD.exec(typed.slice(-500))?.[0] ?? '';
    if (word === this.word) return this.#search;
    this.word = word;
    this.isChosen = false;
    this.#index = 0;
    // One search at a time, and none for a word that has been typed over since.
    if (word && !word.startsWith('/')) this.#search = this.#search.then(() => this.#searchFiles(word));
    else {
      const commands = word ? this.#commands().filter(({ name }) => beginsCommand(word, name)) : [];
      this.#matches = commands.map((command) => ({ text: command.name, label: describeCommand(command) }));
    }
    return this.#search;
  }

  move(step: 1 | -1): void {
    this.#index = (this.#index + step + this.#matches.length) % this.#matches.length;
    this.isChosen = true;
  }

  dismiss(): void {
    this.#matches = [];
    this.isChosen = false;
  }

  /** Undefined if there is none, or the user has typed on before it was found. */
  async chosen(): Promise<string | undefined> {
    const { word } = this;
    await this.#search;
    return word === this.word ? this.#matches[this.#index]?.text : undefined;
  }

  rows(room: number): Passage[] {
    const count = Math.min(MOST, room);
    const first = Math.max(0, this.#index - count + 1);
    return this.#matches
      .map(({ label }, index): Passage => (index === this.#index ? [`❯ ${label}`, 'cyan'] : [`  ${label}`, 'dim']))
      .slice(first, first + count);
  }

  async #searchFiles(word: string): Promise<void> {
    if (word !== this.word) return;
    const mark = word.startsWith('@') ? '@' : '';
    const paths = await this.#findFiles(word.slice(mark.length), MOST).catch(() => []);
    if (word === this.word) this.#matches = paths.map((path) => ({ text: mark + path, label: path }));
  }
}

import { createInterface, type Key } from 'node:readline';
import { PassThrough } from 'node:stream';
import { styleText } from 'node:util';
import wrapAnsi from 'wrap-ansi';
import { plain } from '../terminal/output.ts';

/** Readline edits one line, so a line break is kept as a character that no text holds. */
const BREAK = '\uFDD0';
const MAX_ROWS = 6;
const SHOWN_AROUND_CURSOR = 1000;

/** The message being typed. Readline does the editing and the history, and draws nothing. */
export class Composer {
  readonly #editor = createInterface({ input: new PassThrough(), terminal: true });

  get text(): string {
    return this.#editor.line.replaceAll(BREAK, '\n');
  }

  get beforeCursor(): string {
    return this.#editor.line.slice(0, this.#editor.cursor).replaceAll(BREAK, '\n');
  }

  press(character: string | undefined, key: Key): void {
    this.#editor.write(character, key);
  }

  insert(text: string): void {
    this.#editor.write(plain(text.replace(/\r\n?/g, '\n')).replaceAll('\n', BREAK));
  }

  /** Of the word before the cursor. */
  replace(word: string, replacement: string): void {
    for (const _ of word) this.press(undefined, { name: 'backspace' });
    this.insert(replacement);
  }

  /** Empties it. What it held stays in the history. */
  take(): string {
    const { text } = this;
    this.#editor.write(undefined, { name: 'return' });
    return text;
  }

  /** The rows around the cursor. */
  rows(prompt: string, width: number): string[] {
    const { line, cursor } = this.#editor;
    const shown = (text: string): string => text.replaceAll(BREAK, '\n').replaceAll('\t', '  ');
    const [under = ' ', ...after] = shown(line.slice(cursor, cursor + SHOWN_AROUND_CURSOR));
    const mark = styleText('inverse', under === '\n' ? ' ' : under, { validateStream: false });
    const head = prompt + shown(line.slice(Math.max(0, cursor - SHOWN_AROUND_CURSOR), cursor)) + mark;
    const wrap = (text: string): string[] =>
      wrapAnsi(text, width, { hard: true, trim: false, wordWrap: false }).split('\n');
    const first = Math.max(0, wrap(head).length - MAX_ROWS);
    return wrap(head + (under === '\n' ? '\n' : '') + after.join('')).slice(first, first + MAX_ROWS);
  }
}

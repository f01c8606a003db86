import { FRAME_MS, plain, type Style, spinner, styled, tell } from './output.ts';

/** From the second column: erasing from the screen's very first cell makes tmux keep it all as history. */
const ERASE_BELOW = '\r \x1b[J\r';
const WRAP_OFF = '\x1b[?7l';
const WRAP_ON = '\x1b[?7h';

/** Lines of progress on standard error and, on a terminal, a live list below them of who is doing what. */
export class Display {
  readonly #ticker: NodeJS.Timeout | undefined;
  /** What was said while a question was on the screen. */
  #held: Parameters<typeof tell>[] | undefined;
  #isDrawn = false;

  constructor(now: (() => string[]) | undefined) {
    if (!now || !process.stderr.isTTY || process.env.TERM === 'dumb') return;
    this.#ticker = setInterval(() => this.#held || this.#draw(now()), FRAME_MS);
    process.once('exit', () => this.#erase());
  }

  say(text: string, style?: Style): void {
    this.#erase();
    if (this.#held) this.#held.push([text, style]);
    else tell(text, style);
  }

  /** Leaves the terminal to a dialogue with the user. */
  async aside<Result>(dialogue: () => Promise<Result>): Promise<Result> {
    const held: Parameters<typeof tell>[] = [];
    this.#erase();
    this.#held = held;
    try {
      return await dialogue();
    } finally {
      this.#held = undefined;
      for (const line of held) tell(...line);
    }
  }

  close(): void {
    clearInterval(this.#ticker);
    this.#erase();
  }

  /** The cursor goes back above the list, so that erasing it needs no count of rows, even after a resize. */
  #draw(lines: string[]): void {
    const room = Math.max(1, Math.floor(process.stderr.rows / 2));
    const rows = lines.slice(0, room).map((line) => `${styled('cyan', spinner())} ${plain(line)}`);
    if (lines.length > room) rows.push(`  and ${lines.length - room} more`);
    const list = rows.length > 0 ? `${WRAP_OFF}\n${rows.join('\n')}${WRAP_ON}\r\x1b[${rows.length}A` : '';
    process.stderr.write(ERASE_BELOW + list);
    this.#isDrawn = rows.length > 0;
  }

  #erase(): void {
    if (this.#isDrawn) process.stderr.write(ERASE_BELOW);
    this.#isDrawn = false;
  }
}

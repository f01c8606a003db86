import { emitKeypressEvents, type Interface, type Key } from 'node:readline';
import { PassThrough } from 'node:stream';
import { type Instance, render } from 'ink';
import { createElement as h, type ReactElement } from 'react';
import { untilInputIsRead } from '../terminal/ask.ts';
import { Controls, type Terminal } from './controls.ts';
import { Screen } from './screen.ts';
import type { Session } from './session.ts';

/** The alternate screen, and pastes that are marked as such. */
const TAKE = '\x1b[?1049h\x1b[?2004h';
const GIVE_BACK = '\x1b[?2004l\x1b[?1049l\x1b[?25h';
const CLEAR = '\x1b[H\x1b[2J';
/** A lone Escape is told from the start of a key's sequence by the silence after it. */
const ESCAPE_TIMEOUT_MS = 50;

/** Ink wipes the user's scrollback when it finds its frame taller than the window, so it is not told the height. */
function canvas(): NodeJS.WriteStream {
  const stream = new PassThrough().on('data', (chunk) => process.stdout.write(chunk));
  return Object.assign(stream, { isTTY: true, columns: process.stdout.columns }) as unknown as NodeJS.WriteStream;
}

/** The chat's hold on the terminal. */
export class FullScreen implements Terminal {
  readonly #session: Session;
  readonly #controls: Controls;
  #ink: Instance | undefined;
  #drawn: Partial<Pick<Session, 'snapshot' | 'notice'>> = {};
  #isDrawDue = false;
  readonly leave: () => void;

  constructor(session: Session, leave: () => void) {
    const { stdin, stdout } = process;
    this.#session = session;
    this.#controls = new Controls(session, this);
    this.leave = leave;
    emitKeypressEvents(stdin, { escapeCodeTimeout: ESCAPE_TIMEOUT_MS } as unknown as Interface);
    stdin.on('keypress', (character: string | undefined, key: Key) => this.#press(character, key));
    stdin.on('end', leave).on('error', leave);
    stdout.on('resize', () => this.#ink && this.#mount());
    process.once('exit', () => this.close());
    this.#open();
  }

  /** An idle chat is left as it is. */
  async update(): Promise<void> {
    const { snapshot, notice, isAtWork } = this.#session;
    const approval = snapshot.question?.approval;
    const isNew = approval?.id !== this.#controls.asked?.id;
    if (isNew) {
      // Keys that are still on their way were pressed before it appeared.
      await untilInputIsRead();
      this.#controls.ask(approval);
    }
    if (isNew || isAtWork || snapshot !== this.#drawn.snapshot || notice !== this.#drawn.notice) this.#draw();
  }

  async lend<Result>(job: () => Promise<Result>): Promise<Result> {
    this.close();
    try {
      return await job();
    } finally {
      this.#open();
    }
  }

  close(): void {
    if (!this.#ink) return;
    this.#ink.unmount();
    this.#ink = undefined;
    process.stdout.write(GIVE_BACK);
    process.stdin.setRawMode(false).pause();
  }

  #open(): void {
    // Before the prompt shows, or the terminal would turn a quick Enter into a line break.
    process.stdin.setRawMode(true).resume();
    process.stdout.write(TAKE);
    this.#mount();
  }

  #mount(): void {
    this.#ink?.unmount();
    process.stdout.write(CLEAR);
    this.#ink = render(this.#frame(), { stdout: canvas(), exitOnCtrlC: false });
  }

  #draw(): void {
    this.#ink?.rerender(this.#frame());
  }

  #frame(): ReactElement {
    this.#drawn = { snapshot: this.#session.snapshot, notice: this.#session.notice };
    const { columns: width, rows } = process.stdout;
    return h(Screen, { session: this.#session, controls: this.#controls, width, height: rows - 1 });
  }

  #press(character: string | undefined, key: Key): void {
    void this.#controls.press(character, key).then(() => this.#drawSoon());
    this.#drawSoon();
  }

  /** Keys that arrive together, as a paste's do, are drawn once. */
  #drawSoon(): void {
    if (this.#isDrawDue) return;
    this.#isDrawDue = true;
    setImmediate(() => {
      this.#isDrawDue = false;
      this.#draw();
    });
  }
}

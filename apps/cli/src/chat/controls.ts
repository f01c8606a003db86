import type { Key } from 'node:readline';
import type { Approval } from '@cadre/protocol';
import { editPlan } from '../terminal/edit-plan.ts';
import { readAnswer } from '../terminal/questions.ts';
import { Composer } from './composer.ts';
import type { Session } from './session.ts';
import { passagesOf } from './transcript.ts';
import { Viewport } from './viewport.ts';

export interface Terminal {
  /** Gives the screen and the keyboard to another program for a while. */
  lend<Result>(job: () => Promise<Result>): Promise<Result>;
  leave(): void;
}

function chordOf({ ctrl, meta, shift, name }: Key): string {
  return [ctrl && 'ctrl', meta && name !== 'escape' && 'alt', shift && 'shift', name].filter(Boolean).join('+');
}

/** What each key does. */
export class Controls {
  readonly #session: Session;
  readonly #terminal: Terminal;
  #pasted: string | undefined;
  #wasStopping = false;
  /** The approval that was on the screen when the user began the line, and so the only one that it can answer. */
  #answering: Approval | undefined;
  readonly composer = new Composer();
  readonly viewport = new Viewport();
  showsTasks = false;

  readonly #bindings: Record<string, () => unknown> = {
    'shift+up': () => this.#session.pick(-1),
    'shift+down': () => this.#session.pick(1),
    'shift+tab': () => this.#session.toggleDelegate(),
    'ctrl+t': () => this.#toggleTasks(),
    escape: () => this.#session.interrupt(this.#session.picked.id),
    return: () => this.#submit(),
    enter: () => this.composer.insert('\n'),
    'alt+return': () => this.composer.insert('\n'),
    up: () => this.#scroll(1),
    down: () => this.#scroll(-1),
    pageup: () => this.#scroll(this.viewport.height - 1),
    pagedown: () => this.#scroll(1 - this.viewport.height),
    'ctrl+c': () => this.#cancel(),
    'ctrl+d': () => (this.composer.text ? this.composer.press(undefined, { name: 'delete' }) : this.#terminal.leave()),
    // Readline would suspend the process with the screen still taken.
    'ctrl+z': () => undefined,
  };

  constructor(session: Session, terminal: Terminal) {
    this.#session = session;
    this.#terminal = terminal;
  }

  async press(character: string | undefined, key: Key): Promise<void> {
    if (this.#takePaste(key)) return;
    if (!this.composer.text) this.#answering = this.#session.snapshot.question?.approval;
    const chord = chordOf(key);
    this.#session.notice = '';
    this.#wasStopping &&= chord === 'ctrl+c';
    await this.#session.attempt(this.#bindings[chord] ?? (() => this.composer.press(character, key)));
  }

  /** What is pasted is text, whatever keys it holds, and approves nothing. It may answer a question. */
  #takePaste({ name, sequence = '' }: Key): boolean {
    if (name === 'paste-start') this.#pasted = '';
    else if (this.#pasted === undefined) return false;
    else if (name !== 'paste-end') this.#pasted += sequence;
    else {
      const approval = this.#session.snapshot.question?.approval;
      if (!this.composer.text) this.#answering = approval?.question.kind === 'question' ? approval : undefined;
      this.composer.insert(this.#pasted);
      this.#pasted = undefined;
    }
    return true;
  }

  #toggleTasks(): void {
    this.showsTasks = !this.showsTasks;
  }

  async #scroll(rows: number): Promise<void> {
    this.viewport.scroll(rows);
    if (rows < 0 || !this.viewport.isAtTop || !(await this.#session.loadEarlier())) return;
    this.viewport.replace(passagesOf(this.#session.snapshot));
    this.viewport.scroll(rows);
  }

  async #submit(): Promise<void> {
    const approval = this.#answering;
    const text = this.composer.take().trim();
    const answer = approval && this.#mayAnswer(approval, text) && readAnswer(approval.question, text);
    this.viewport.toEnd();
    if (!text) return this.#session.showPicked();
    if (text === '/exit') return this.#terminal.leave();
    if (answer) {
      const given = answer === 'edit' ? await this.#terminal.lend(() => editPlan(approval)) : answer;
      return this.#session.answer(approval, given);
    }
    await this.#session.send(text).catch((error) => {
      this.composer.insert(text);
      throw error;
    });
  }

  /** Any text answers a question, unless it is a command or the user has picked a third party to write to. */
  #mayAnswer({ question, conversationId }: Approval, text: string): boolean {
    if (question.kind !== 'question') return true;
    const { picked, snapshot } = this.#session;
    return [snapshot.self.id, conversationId].includes(picked.id) && !/^\/(plan|team|clear)(\s|$)/.test(text);
  }

  /** Empties the line; else stops the work; else leaves. */
  async #cancel(): Promise<void> {
    const session = this.#session;
    if (this.composer.text) return void this.composer.take();
    if (!session.isAtWork || this.#wasStopping) return this.#terminal.leave();
    this.#wasStopping = true;
    session.notice = 'Stopping. Press Ctrl+C again to leave.';
    await session.interrupt(session.snapshot.self.id);
  }
}

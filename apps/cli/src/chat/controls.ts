import type { Key } from 'node:readline';
import { type Answer, type Approval, CadreError } from '@cadre/protocol';
import { editPlan } from '../terminal/edit-plan.ts';
import { readAnswer } from '../terminal/questions.ts';
import { listCommands, readCommand } from './commands/all.ts';
import type { Chat, Command } from './commands/command.ts';
import { Composer } from './composer.ts';
import { GAP, type Passage } from './passage.ts';
import type { Session } from './session.ts';
import { Suggestions } from './suggestions.ts';
import { passagesOf } from './transcript.ts';
import { Viewport } from './viewport.ts';

export interface Terminal {
  /** Gives the screen and the keyboard to another program for a while. */
  lend<Result>(job: () => Promise<Result>): Promise<Result>;
  leave(): void;
}

/** Any message to whoever asks one of these is taken for the answer. */
const ANSWERED_BY_MESSAGE = ['question', 'plan', 'landing'];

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
  /** A line that began with a paste, or before an approval appeared, approves nothing. */
  #mayApprove = false;
  readonly composer = new Composer();
  readonly viewport = new Viewport();
  readonly suggestions: Suggestions;
  /** The approval that has been put to the user. */
  asked: Approval | undefined;
  /** What the latest command has to show. */
  output: Passage[] = [];
  showsTasks = false;

  readonly #bindings: Record<string, () => unknown> = {
    'shift+up': () => this.#session.pick(-1),
    'shift+down': () => this.#session.pick(1),
    'shift+tab': () => this.#session.toggleDelegate(),
    'ctrl+t': () => this.#toggleTasks(),
    tab: () => (this.suggestions.word ? this.#complete() : this.composer.insert('\t')),
    escape: () => this.#escape(),
    return: () => (this.suggestions.isChosen ? this.#complete() : this.#submit()),
    enter: () => this.composer.insert('\n'),
    'alt+return': () => this.composer.insert('\n'),
    up: () => (this.suggestions.areShown ? this.suggestions.move(-1) : this.#scroll(1)),
    down: () => (this.suggestions.areShown ? this.suggestions.move(1) : this.#scroll(-1)),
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
    const { projects } = session.cadre;
    this.suggestions = new Suggestions(
      (text, limit) => projects.findFiles(session.snapshot.self.project, text, limit),
      () => listCommands(session),
    );
  }

  get passages(): Passage[] {
    return passagesOf(this.#session.snapshot, this.output);
  }

  ask(approval: Approval | undefined): void {
    this.asked = approval;
    if (approval) this.viewport.toEnd();
  }

  async press(character: string | undefined, key: Key): Promise<void> {
    if (this.#takePaste(key)) return;
    if (!this.composer.text) this.#beginLine(true);
    const chord = chordOf(key);
    this.#session.notice = undefined;
    this.#wasStopping &&= chord === 'ctrl+c';
    const acting = this.#session.attempt(this.#bindings[chord] ?? (() => this.composer.press(character, key)));
    await Promise.all([acting, this.#suggest()]);
  }

  #beginLine(mayApprove: boolean): void {
    this.#answering = this.asked;
    this.#mayApprove = mayApprove;
  }

  /** What is pasted is text, whatever keys it holds. */
  #takePaste({ name, sequence = '' }: Key): boolean {
    if (name === 'paste-start') this.#pasted = '';
    else if (this.#pasted === undefined) return false;
    else if (name !== 'paste-end') this.#pasted += sequence;
    else {
      if (!this.composer.text) this.#beginLine(false);
      this.composer.insert(this.#pasted);
      this.#pasted = undefined;
      void this.#suggest();
    }
    return true;
  }

  #suggest(): Promise<void> {
    return this.suggestions.follow(this.composer.beforeCursor);
  }

  async #complete(): Promise<void> {
    const chosen = await this.suggestions.chosen();
    if (chosen) this.composer.replace(this.suggestions.word, `${chosen} `);
    await this.#suggest();
  }

  #toggleTasks(): void {
    this.showsTasks = !this.showsTasks;
  }

  #show(passages: Passage[]): void {
    this.output = passages.length > 0 ? [GAP, ...passages] : [];
    this.viewport.toEnd(passages[0]);
  }

  async #escape(): Promise<void> {
    if (this.suggestions.areShown) this.suggestions.dismiss();
    else if (this.output.length > 0) this.#show([]);
    else await this.#session.interrupt(this.#session.picked.id);
  }

  async #scroll(rows: number): Promise<void> {
    this.viewport.scroll(rows);
    if (rows < 0 || !this.viewport.isAtTop || !(await this.#session.loadEarlier())) return;
    this.viewport.replace(this.passages);
    this.viewport.scroll(rows);
  }

  /** A line that fails comes back, to be mended. */
  async #submit(): Promise<void> {
    const text = this.composer.take().trim();
    this.#show([]);
    if (!text) return this.#session.showPicked();
    try {
      const called = readCommand(text, this.#session);
      await (called ? this.#run(called.command, called.argument) : this.#answerOrSend(text));
    } catch (error) {
      if (!this.composer.text) this.composer.insert(text);
      throw error;
    }
  }

  async #run({ name, isForLead, run }: Command, argument: string): Promise<void> {
    const session = this.#session;
    if (isForLead && session.snapshot.self.parentId)
      throw new CadreError('invalid-input', `${name} works in the lead’s chat.`);
    const chat: Chat = {
      cadre: session.cadre,
      session,
      show: (passages) => this.#show(passages),
      draft: (text) => this.composer.insert(text),
      leave: this.#terminal.leave,
    };
    await run(chat, argument);
  }

  async #answerOrSend(text: string): Promise<void> {
    const approval = this.#answering;
    const waiting = this.#session.snapshot.question?.approval;
    if (waiting && waiting.id !== approval?.id && ANSWERED_BY_MESSAGE.includes(waiting.question.kind)) {
      this.#beginLine(false);
      throw new CadreError('conflict', 'You began this line before the question above. Enter sends it all the same.');
    }
    const answer = approval && this.#answerIn(text, approval);
    if (!answer) return this.#session.send(text);
    const given = answer === 'edit' ? await this.#terminal.lend(() => editPlan(approval)) : answer;
    await this.#session.answer(approval, given);
  }

  /** Any text answers a question, unless it comes with files or the user has picked a third party to write to. */
  #answerIn(text: string, { question, conversationId }: Approval): Answer | 'edit' | undefined {
    const { picked, snapshot, attachments } = this.#session;
    const isForAsker = [snapshot.self.id, conversationId].includes(picked.id) && attachments.length === 0;
    return (question.kind === 'question' ? isForAsker : this.#mayApprove) ? readAnswer(question, text) : undefined;
  }

  /** Empties the line; else stops the work; else leaves. */
  async #cancel(): Promise<void> {
    const session = this.#session;
    if (this.composer.text) return void this.composer.take();
    if (!session.isAtWork || this.#wasStopping) return this.#terminal.leave();
    this.#wasStopping = true;
    session.say('Stopping. Press Ctrl+C again to leave.');
    await session.interrupt(session.snapshot.self.id);
  }
}

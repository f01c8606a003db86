import type { Cadre } from '@cadre/core';
import { type Answer, type Approval, CadreError, type CadreEvent, messageOf } from '@cadre/protocol';
import { Activities } from '../terminal/activities.ts';
import { type Focus, type Participant, type Snapshot, takeSnapshot } from './snapshot.ts';

const PAGE = 200;

/** What the chat knows and does, apart from how it is drawn. */
export class Session {
  readonly #cadre: Cadre;
  readonly #focus: Focus;
  #isStale = true;
  readonly activities = new Activities();
  snapshot: Snapshot;
  /** The latest thing that the user should know and that is in no transcript. */
  notice = '';

  static async open(cadre: Cadre, id: string): Promise<Session> {
    const focus = { id, pickedId: id, shownId: id, entries: PAGE };
    const session = new Session(cadre, focus, await takeSnapshot(cadre, focus));
    const { parentId, requestId } = session.snapshot.self;
    if (!parentId && requestId) await cadre.requests.pursue(requestId);
    return session;
  }

  private constructor(cadre: Cadre, focus: Focus, snapshot: Snapshot) {
    this.#cadre = cadre;
    this.#focus = focus;
    this.snapshot = snapshot;
    cadre.subscribe((event) => this.#take(event));
  }

  /** Whom the user's keys are for. */
  get picked(): Participant {
    return this.snapshot.participants.find(({ id }) => id === this.#focus.pickedId) ?? this.snapshot.self;
  }

  get isAtWork(): boolean {
    return this.snapshot.participants.some(({ state }) => state !== 'idle');
  }

  /** Reads the store again, if anything has happened. */
  async refresh(): Promise<void> {
    if (!this.#isStale) return;
    this.#isStale = false;
    this.snapshot = await takeSnapshot(this.#cadre, this.#focus);
  }

  /** A failure becomes the notice. */
  async attempt(action: () => unknown): Promise<void> {
    try {
      await action();
    } catch (error) {
      this.notice = messageOf(error);
    }
  }

  pick(step: 1 | -1): void {
    const { participants } = this.snapshot;
    const index = (participants.indexOf(this.picked) + step) % participants.length;
    this.#refocus({ pickedId: (participants.at(index) as Participant).id });
  }

  showPicked(): void {
    this.#refocus({ shownId: this.picked.id, entries: PAGE });
  }

  /** False when there is nothing earlier. */
  async loadEarlier(): Promise<boolean> {
    const { hasEarlier, entries } = this.snapshot.transcript;
    if (hasEarlier) this.#refocus({ entries: entries.length + PAGE });
    await this.refresh();
    return hasEarlier;
  }

  async send(typed: string): Promise<void> {
    const text = typed.replace(/^\/plan(\s+|$)/, '');
    const plan = text !== typed;
    if (plan && !text) throw new CadreError('invalid-input', 'Say what to plan: /plan MESSAGE');
    if (plan && this.picked.parentId) throw new CadreError('invalid-input', 'Only the lead can be asked for a plan.');
    const requestId = await this.#cadre.conversations.send(this.picked.id, { text, plan });
    if (requestId) await this.#keepGoing(requestId);
  }

  async answer({ id, requestId }: Approval, answer: Answer): Promise<void> {
    await this.#cadre.approvals.answer(id, answer);
    await this.#keepGoing(requestId);
  }

  interrupt(id: string): Promise<void> {
    return this.#cadre.conversations.interrupt(id);
  }

  async toggleDelegate(): Promise<void> {
    const { id, parentId, delegate } = this.snapshot.self;
    if (parentId) this.notice = 'Delegate mode is the lead’s. Switch it in the lead’s chat.';
    else await this.#cadre.conversations.update(id, { delegate: !delegate });
  }

  /** A member's pane never takes its team over: it may lack the keys, and it closes with the team. */
  async #keepGoing(requestId: string): Promise<void> {
    const { self, overview } = this.snapshot;
    const isTeamWork = overview.teams.some((team) => team.requestId === requestId && team.status !== 'ended');
    if (!(self.parentId && isTeamWork)) await this.#cadre.requests.pursue(requestId);
  }

  #refocus(change: Partial<Focus>): void {
    Object.assign(this.#focus, change);
    this.#isStale = true;
  }

  #take(event: CadreEvent): void {
    this.activities.take(event);
    const { transcript } = this.snapshot;
    if (event.type !== 'delta') this.#isStale = true;
    if (event.conversationId !== transcript.conversation.id) return;
    if (event.type === 'retry') this.notice = event.data.reason;
    if (event.type !== 'delta') return;
    const { channel, text, offset } = event.data;
    const streamed = transcript.streaming ?? { text: '', reasoning: '' };
    transcript.streaming = { ...streamed, [channel]: streamed[channel].slice(0, offset) + text };
  }
}

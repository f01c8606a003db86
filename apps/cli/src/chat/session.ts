import type { Cadre } from '@cadre/core';
import {
  type Answer,
  type Approval,
  type Attachment,
  type Attempts,
  type CadreEvent,
  codeOf,
  type EventData,
  messageOf,
} from '@cadre/protocol';
import { Activities } from '../terminal/activities.ts';
import { requireSendable } from '../terminal/message.ts';
import type { Passage } from './passage.ts';
import { type Focus, type Participant, type Snapshot, takeSnapshot } from './snapshot.ts';

const PAGE = 200;

const focusOn = (id: string): Focus => ({ id, pickedId: id, shownId: id, entries: PAGE });

/** What the chat knows and does, apart from how it is drawn. */
export class Session {
  readonly #focus: Focus;
  #isStale = true;
  readonly cadre: Cadre;
  readonly activities = new Activities();
  snapshot: Snapshot;
  /** The latest thing that the user should know and that is in no transcript. */
  notice: Passage | undefined;
  /** They go with the next message. */
  attachments: Attachment[] = [];
  /** Each request ends in one. */
  wantsPullRequest: boolean | undefined;
  isDeleted = false;

  static async open(cadre: Cadre, id: string): Promise<Session> {
    const focus = focusOn(id);
    const session = new Session(cadre, focus, await takeSnapshot(cadre, focus));
    const { parentId, requestId } = session.snapshot.self;
    if (!parentId && requestId) await cadre.requests.pursue(requestId);
    return session;
  }

  private constructor(cadre: Cadre, focus: Focus, snapshot: Snapshot) {
    this.cadre = cadre;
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
    try {
      this.snapshot = await takeSnapshot(this.cadre, this.#focus);
    } catch (error) {
      if (codeOf(error) !== 'not-found') throw error;
      // A conversation below it may have gone alone, when it was rewound.
      const { id, shownId } = this.#focus;
      if (shownId === id) this.isDeleted = true;
      else this.#refocus(focusOn(id));
    }
  }

  moveTo(id: string): Promise<void> {
    this.#refocus(focusOn(id));
    return this.refresh();
  }

  say(text: string): void {
    this.notice = [text, 'yellow'];
  }

  /** A failure becomes the notice. */
  async attempt(action: () => unknown): Promise<void> {
    try {
      await action();
    } catch (error) {
      this.notice = [messageOf(error), 'red'];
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

  async send(text: string, options: { plan?: boolean; attempts?: Attempts } = {}): Promise<void> {
    requireSendable(text);
    const requestId = await this.cadre.conversations.send(this.picked.id, {
      text,
      ...options,
      attachments: this.attachments,
      pr: this.wantsPullRequest,
    });
    this.attachments = [];
    if (requestId) await this.keepGoing(requestId);
  }

  /** A command that the engine carries out. */
  async order(text: '/clear' | '/compact'): Promise<void> {
    const requestId = await this.cadre.conversations.send(this.picked.id, { text });
    if (requestId) await this.keepGoing(requestId);
  }

  async answer({ id, requestId }: Approval, answer: Answer): Promise<void> {
    await this.cadre.approvals.answer(id, answer);
    await this.keepGoing(requestId);
  }

  interrupt(id: string): Promise<void> {
    return this.cadre.conversations.interrupt(id);
  }

  async toggleDelegate(): Promise<void> {
    const { id, parentId, delegate } = this.snapshot.self;
    if (parentId) this.say('Delegate mode is the lead’s. Switch it in the lead’s chat.');
    else await this.cadre.conversations.update(id, { delegate: !delegate });
  }

  /** A member's pane never takes its team over: it may lack the keys, and it closes with the team. */
  async keepGoing(requestId: string): Promise<void> {
    const { self, overview } = this.snapshot;
    const isTeamWork = overview.teams.some((team) => team.requestId === requestId && team.status !== 'ended');
    if (!(self.parentId && isTeamWork)) await this.cadre.requests.pursue(requestId);
  }

  #refocus(change: Partial<Focus>): void {
    Object.assign(this.#focus, change);
    this.#isStale = true;
  }

  /** One that fails is a halt. */
  #tellOfPush({ kind, status, outcome }: EventData['job']): void {
    if (kind === 'branch' && status === 'done' && outcome) this.say(outcome);
  }

  #take(event: CadreEvent): void {
    this.activities.take(event);
    const { transcript } = this.snapshot;
    if (event.type !== 'delta') this.#isStale = true;
    if (event.type === 'job' && event.conversationId === this.#focus.id) this.#tellOfPush(event.data);
    if (event.conversationId !== transcript.conversation.id) return;
    if (event.type === 'retry') transcript.streaming = null;
    if (event.type !== 'delta') return;
    const { channel, text, offset } = event.data;
    const streamed = transcript.streaming ?? { text: '', reasoning: '' };
    transcript.streaming = { ...streamed, [channel]: streamed[channel].slice(0, offset) + text };
  }
}

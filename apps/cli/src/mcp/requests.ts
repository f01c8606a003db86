import { setTimeout as sleep } from 'node:timers/promises';
import type { Cadre } from '@cadre/core';
import { type Approval, type Attempts, CadreError, type Report } from '@cadre/protocol';
import { howToResume } from '../terminal/halts.ts';
import { type Opening, openConversation } from '../terminal/open-conversation.ts';

/** A report, with what its reader should do about it. */
export type Standing = Omit<Report, 'runs'> & { next?: string };

interface Terms {
  plan?: boolean;
  attempts?: Attempts;
}

function nextStep({ status, conversationId, changes }: Report, waiting: Approval[]): string | undefined {
  if (status === 'running') return 'It is still at work. Call follow_up with this requestId.';
  if (status === 'needs_approval') {
    const own = waiting
      .filter((approval) => approval.conversationId === conversationId)
      .map(({ question }) => question.kind);
    if (own.includes('question') && own.length === waiting.length)
      return 'It has a question. Call follow_up with the answer as the message. Ask the user if the choice is theirs.';
    const orBack = own.includes('plan') ? ' A message in follow_up sends the plan back instead.' : '';
    return `Only the user can answer this, with \`cadre attach ${conversationId}\` or in Cadre’s web app. \
Tell them so, and call follow_up once they have.${orBack}`;
  }
  const isHeld = changes.some((change) => change.status === 'held');
  return isHeld ? 'Work is held. The user can land, retry or discard it with `cadre changes`.' : undefined;
}

/** One project's requests, as another program may make and follow them. Nothing here approves anything. */
export class ProjectRequests {
  readonly #cadre: Cadre;
  readonly #project: string;

  constructor(cadre: Cadre, project: string) {
    this.#cadre = cadre;
    this.#project = project;
  }

  async begin(opening: Omit<Opening, 'cwd'>, text: string, terms: Terms = {}): Promise<string> {
    const { id, requestId } = await openConversation(
      this.#cadre,
      { ...opening, cwd: this.#project },
      { text, attempts: terms.attempts, asksToPush: true },
    );
    return opening.issue && requestId ? requestId : this.#send(id, { text, ...terms, pr: opening.pr });
  }

  /** The request that carries on from this one: the same, unless a message begins another. */
  async carryOn(requestId: string, message: string | undefined): Promise<string> {
    const { conversationId } = await this.#cadre.requests.reportOn(requestId);
    const { conversation } = await this.#cadre.views.transcript(conversationId, { limit: 1 });
    if (conversation.project !== this.#project)
      throw new CadreError('not-found', `That request belongs to another project than ${this.#project}.`);
    return message ? this.#send(conversationId, { text: message }) : requestId;
  }

  /** The work goes on when the wait is over. */
  async waitFor(requestId: string, seconds: number): Promise<Standing> {
    const { requests } = this.#cadre;
    await Promise.race([requests.seeThrough(requestId), sleep(seconds * 1000)]);
    const report = await requests.reportOn(requestId);
    const { runs: _, ...standing } = report;
    const halt = await requests.haltOf(requestId);
    if (halt) return { ...standing, next: `It has stopped. Tell the user why, and that ${howToResume(halt)}` };
    return { ...standing, next: nextStep(report, await this.#cadre.approvals.waiting(requestId)) };
  }

  async #send(conversationId: string, message: Terms & { text: string; pr?: boolean }): Promise<string> {
    if (message.text.trim() === '/clear')
      throw new CadreError('invalid-input', 'Only the user may clear a conversation.');
    return (await this.#cadre.conversations.send(conversationId, { ...message, asksToPush: true })) as string;
  }
}

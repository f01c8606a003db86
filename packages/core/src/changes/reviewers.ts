import { CadreError, type Change, type Conversation, codeOf, messageOf, type Review, type Work } from '@cadre/protocol';
import type { Records } from '@cadre/store';
import { NEW_WORK } from '../agent/asked.ts';
import { Transcript } from '../agent/transcript.ts';
import { clip, headline, listed } from '../base/text.ts';
import type { Actor } from '../requests/actor.ts';
import { addChild } from '../requests/conversations.ts';
import { post } from '../requests/mail.ts';
import { requireAgent } from '../requests/roster.ts';
import { requireRunning } from '../requests/runs.ts';
import { isUnderWay, untilAll } from '../requests/under-way.ts';
import { amend, closed } from './change.ts';
import type { Targets } from './targets.ts';
import { describeFindings } from './wording.ts';

const DIFF_ROOM = 60_000;
const BRIEF_ROOM = 8000;

/** What the reviewers say together. */
export type Opinion = { kind: 'approved' } | { kind: 'rejected' | 'failed'; reason: string; findings: string };

/** The review that a reviewer's conversation is for. */
export async function reviewBy(
  records: Records,
  { id, parentId }: Conversation,
): Promise<{ change: Change; review: Review } | undefined> {
  for (const change of await records.changes.all({ conversationId: parentId ?? '' })) {
    const review = change.reviews.find(({ conversationId }) => conversationId === id);
    if (review) return { change, review };
  }
  return undefined;
}

export async function recordVerdict(
  tx: Records,
  reviewer: Conversation,
  verdict: Pick<Review, 'verdict' | 'findings'>,
): Promise<void> {
  const { change, review } = (await reviewBy(tx, reviewer)) ?? {};
  if (!change || review?.verdict !== 'pending')
    throw new CadreError('conflict', 'This review is closed. End your reply.');
  await tx.changes.update(change.id, {
    reviews: change.reviews.map((each) => (each === review ? { ...each, ...verdict } : each)),
  });
}

async function briefFor(
  { store, conversation }: Actor,
  { repository }: Targets,
  { title, reviews }: Change,
  merged: Work,
): Promise<string> {
  const { messages } = await Transcript.load(store.read, conversation.id);
  const asked = messages.flatMap(({ source, text }) => (NEW_WORK.includes(source) ? text : [])).slice(-3);
  const earlier = reviews.filter(({ verdict }) => verdict === 'rejected').map(describeFindings);
  return [
    `Review this work by ${conversation.agentId}. What it was asked, latest last:\n${clip(asked.join('\n\n') || title, BRIEF_ROOM)}`,
    earlier.length > 0 && `Findings on its earlier versions:\n${clip(earlier.join('\n'), BRIEF_ROOM)}`,
    `<diff>\n${clip(await repository.diff(merged), DIFF_ROOM)}</diff>`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

async function stillCounts(tx: Records, { conversationId, verdict }: Review, requestId: string): Promise<boolean> {
  return verdict === 'pending' ? isUnderWay(tx, { conversationId, requestId }) : verdict !== 'failed';
}

/** Each version of the work is reviewed once, so after a crash its reviewers are rejoined. */
async function begin(writer: Actor, targets: Targets, id: string, submitted: string, merged: Work): Promise<string[]> {
  const { store, conversation, requestId } = writer;
  const settings = writer.settings();
  const text = await briefFor(writer, targets, await store.read.changes.get(id), merged);
  return store.write(async (tx) => {
    await requireRunning(tx, writer.id);
    const { reviews, title } = await tx.changes.get(id);
    const { provider, model } = await tx.runs.get(writer.id);
    const ids: string[] = [];
    for (const name of new Set(settings.config.agent.reviewers)) {
      const { id: agent } = requireAgent(settings, name);
      const last = reviews.findLast((each) => each.agent === agent && each.submitted === submitted);
      const known = last && (await stillCounts(tx, last, requestId)) ? last : undefined;
      const fields = {
        kind: 'reviewer',
        agentId: agent,
        title: headline(`Review: ${title}`),
        storedModel: `${provider}/${model}`,
      } as const;
      const conversationId = known?.conversationId ?? (await addChild(tx, conversation, requestId, fields)).id;
      ids.push(conversationId);
      if (known) continue;
      reviews.push({ agent, conversationId, submitted, merged: merged.tree, verdict: 'pending', findings: [] });
      await post(tx, { conversationId, requestId }, { source: 'brief', from: 'Cadre', text });
    }
    await amend(tx, id, { reviews, awaits: 'reviewers' });
    return ids;
  });
}

/** Has every reviewer read green work, side by side, and waits for them all. */
export async function askReviewers(
  writer: Actor,
  targets: Targets,
  id: string,
  submitted: string,
  merged: Work,
): Promise<Opinion> {
  const ids = await begin(writer, targets, id, submitted, merged).catch((error: unknown) =>
    codeOf(error) === 'invalid-input' ? messageOf(error) : Promise.reject(error),
  );
  if (typeof ids === 'string') return { kind: 'failed', reason: `It could not be reviewed. ${ids}`, findings: '' };
  await untilAll(writer, ids);
  return writer.store.write(async (tx): Promise<Opinion> => {
    const { reviews } = await amend(tx, id, { reviews: closed((await tx.changes.get(id)).reviews), awaits: null });
    const own = reviews.filter(({ conversationId }) => ids.includes(conversationId));
    const rejected = own.filter(({ verdict }) => verdict === 'rejected');
    const findings = rejected.map(describeFindings).join('\n\n');
    if (rejected.length > 0)
      return { kind: 'rejected', reason: `${listed(rejected.map(({ agent }) => agent))} asked for changes.`, findings };
    const failed = own.find(({ verdict }) => verdict === 'failed');
    if (!failed) return { kind: 'approved' };
    const run = await tx.runs.last({ conversationId: failed.conversationId });
    const why = run?.error?.message ?? (run?.status === 'completed' ? 'It gave no verdict.' : 'It was stopped.');
    return { kind: 'failed', reason: `The review by ${failed.agent} failed. ${why}`, findings };
  });
}

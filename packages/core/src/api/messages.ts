import { type Attachment, type Attempts, CadreError, type Conversation, type LineComment } from '@cadre/protocol';
import type { Settings } from '@cadre/settings';
import type { Records } from '@cadre/store';
import { headline, listed } from '../base/text.ts';
import { ACCEPTED_IN_ADVANCE } from '../requests/approvals.ts';
import { branchOf } from '../requests/branches.ts';
import { addRequest } from '../requests/conversations.ts';
import { awaitsAttempts, requireAtRest } from '../requests/history.ts';
import { busyWith, leaveInInbox, leaveNote, post, queueJob } from '../requests/mail.ts';
import { markUsed } from '../requests/projects.ts';
import { attemptMessage } from '../router/attempts.ts';
import { teamOf } from '../team/describe.ts';
import { acceptWaiting, answerApproval } from './approvals.ts';

export interface UserMessage {
  text: string;
  attachments?: Attachment[];
  skipGate?: boolean;
  plan?: boolean;
  /** It ends in a pull request. */
  pr?: boolean;
  /** Another program wants that pull request, so the user is asked first. */
  asksToPush?: boolean;
  comments?: LineComment[];
  attempts?: Attempts;
  /** `--yes`. */
  approveAll?: boolean;
}

export function withComments({ text, comments = [] }: UserMessage): string {
  const lines = comments.map(
    ({ path, line, isRemoved, quote, text }) =>
      `${path}:${line}${isRemoved ? ' (a line that was removed)' : ''}\n> ${quote}\n${text}`,
  );
  return lines.length > 0
    ? [
        text.trim() || `Address my comments on ${listed([...new Set(comments.map(({ path }) => path))], 3)}`,
        ...lines,
      ].join('\n\n')
    : text;
}

/** The request that a user's message joins: that of the run under way, or of its running team. */
async function requestToJoin(tx: Records, { id }: Conversation): Promise<string | undefined> {
  const requestId = (await busyWith(tx, [id])).get(id) ?? (await teamOf(tx, id))?.requestId;
  if (!requestId || (await tx.requests.get(requestId)).halted) return undefined;
  return requestId;
}

export async function askForCompaction(tx: Records, conversation: Conversation): Promise<string> {
  await requireAtRest(tx, conversation, 'compact');
  const { id: requestId } = await addRequest(tx, conversation, '/compact');
  await post(tx, { conversationId: conversation.id, requestId }, { source: 'user', text: '/compact', isCommand: true });
  await tx.conversations.update(conversation.id, { requestId });
  return requestId;
}

/** A message is the answer to a waiting question, and a request for changes to work or a plan that waits for review. */
async function answerByMessage(tx: Records, conversationId: string, text: string): Promise<void> {
  const [only, another] = await tx.approvals.all({ rootId: conversationId, status: 'pending' });
  if (only?.question.kind === 'question' && only.conversationId !== conversationId && !another)
    await answerApproval(tx, only.id, { decision: 'once', text });
  for (const { id, question } of await tx.approvals.all({ conversationId, status: 'pending' })) {
    if (['landing', 'plan', 'question'].includes(question.kind))
      await answerApproval(tx, id, { decision: 'deny', reason: 'See their message.', byMessage: true });
  }
}

/** Stores a user's message as mail, in the request that it joins or begins. Gives that request. */
export async function accept(
  tx: Records,
  conversation: Conversation,
  { text, attachments, skipGate, plan, pr, asksToPush, attempts, approveAll }: UserMessage,
  { config }: Settings,
  source: 'user' | 'forge' = 'user',
): Promise<string> {
  const { id, project, title } = conversation;
  const goal = /^\s*\/team(?:\s+|$)(.*)/s.exec(text)?.[1]?.trim();
  if (goal === '') throw new CadreError('invalid-input', 'Say what the team is for: /team GOAL');
  if (
    goal &&
    ((await teamOf(tx, id)) || (await tx.jobs.count({ conversationId: id, kind: 'propose', status: 'queued' })))
  ) {
    throw new CadreError(
      'conflict',
      'This conversation already has a team, or a proposal for one. Write to it instead.',
    );
  }
  // The colleague would find the earlier message unanswered, and do it once more.
  if (await awaitsAttempts(tx, id))
    throw new CadreError('conflict', 'Its attempts are at work. Open one to write to it, or wait, or stop them.');
  const requestId =
    (await requestToJoin(tx, conversation)) ??
    (await addRequest(tx, conversation, source === 'forge' ? title : text)).id;
  if (skipGate) await tx.requests.update(requestId, { skipGate });
  if (plan) await tx.requests.update(requestId, { needsPlan: true });
  if (pr) await tx.requests.update(requestId, { publishes: asksToPush ? 'offer' : 'pull-request' });
  const branch = await branchOf(tx, conversation);
  if (pr && !conversation.branch)
    throw new CadreError('invalid-input', 'A pull request needs a branch. Start a conversation on one.');
  if (branch)
    await tx.branches.update(branch.id, { conversationId: conversation.rootId, repairs: 0, updatedAt: Date.now() });
  if (!goal) await answerByMessage(tx, id, text);
  if (approveAll) await acceptWaiting(tx, requestId, ACCEPTED_IN_ADVANCE);
  await tx.conversations.update(id, { requestId, updatedAt: Date.now(), title: title || headline(text) });
  await markUsed(tx, project);

  const address = { conversationId: id, requestId };
  const letter = { source, text, ...(attachments?.length && { attachments }) } as const;
  if (attempts && attempts !== 1) {
    if (goal || plan)
      throw new CadreError('invalid-input', 'Attempts go with neither a team nor a plan. Agree on the plan first.');
    await attemptMessage(tx, conversation, requestId, letter, attempts);
  } else if (!goal) await post(tx, address, letter);
  // Only mail in the inbox passes the hook that may keep it from the model.
  else if (config.hooks.some(({ event }) => event === 'UserPromptSubmit')) await leaveInInbox(tx, address, letter);
  else await leaveNote(tx, address, letter);
  if (goal) await queueJob(tx, address, { kind: 'propose', goal });
  return requestId;
}

/** The user's own words follow the issue. Attempts are briefed only once, so they get both together. */
export async function acceptIssue(
  tx: Records,
  conversation: Conversation,
  issue: string,
  message: UserMessage,
  settings: Settings,
): Promise<void> {
  const { text, attachments, attempts } = message;
  const first = attempts ? { text: `${issue}\n\n${text}`.trim() } : { text: issue, attachments: [] };
  await accept(tx, conversation, { ...message, ...first }, settings, 'forge');
  if (!attempts && (text.trim() || attachments?.length)) await accept(tx, conversation, message, settings);
}

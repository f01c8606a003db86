import {
  type Approval,
  type Change,
  COMMAND_RULES,
  type Conversation,
  type Failure,
  latestFindings,
  type Question,
  type Report,
  type Request,
  type Run,
  type Status,
  type Task,
  warningsOn,
} from '@cadre/protocol';
import type { Records } from '@cadre/store';
import { listed } from '../base/text.ts';
import { standingsWhere } from '../changes/contest.ts';
import { branchOf } from '../requests/branches.ts';
import { unmended } from '../requests/halts.ts';
import { leadingRuns } from '../router/attempts.ts';

const NO_USAGE = { inputTokens: 0, cachedInputTokens: 0, outputTokens: 0, costUsd: 0 };

export function emptyReport(conversationId: string): Report {
  return {
    status: 'completed',
    conversationId,
    requestId: null,
    text: '',
    runs: [],
    changes: [],
    approvals: [],
    usage: NO_USAGE,
  };
}

function summarise(question: Question): string {
  switch (question.kind) {
    case 'tool':
      return `${question.tool}: ${question.detail}${COMMAND_RULES.includes(question.tool) ? `. ${question.why}` : ''}`;
    case 'question':
      return [question.question, ...question.options.map((option) => `- ${option}`)].join('\n');
    case 'plan':
      return `Approve this plan:\n${question.plan}`;
    case 'trust':
      return 'Trust what this project’s settings would run (cadre trust)';
    case 'landing':
      return `${question.discards ? `Throw away your uncommitted edits to ${listed(question.discards)}, and` : 'Review and'} land \
${listed(question.files)} (cadre changes show ${question.changeId})`;
    case 'install':
      return `Install the new dependencies in the checkout: ${question.commands.join(', ')}`;
    case 'team':
      return `Start a team: ${question.plan.members.map(({ name }) => name).join(', ')}`;
    case 'forge':
      return question.detail;
    case 'stalled-team':
      return `Nothing in the team can move:\n${question.detail}`;
  }
}

interface Facts {
  request: Request;
  /** Of each colleague, and of the conversation that the report is about. */
  lastRuns: Run[];
  error: Failure | undefined;
  approvals: Approval[];
  changes: Change[];
  tasks: Task[];
  hasUnmendedFailure: boolean;
}

function statusOf({ request, lastRuns, error, approvals, changes, tasks, hasUnmendedFailure }: Facts): Status {
  if (!request.settled) return approvals.length > 0 ? 'needs_approval' : 'running';
  if (request.halted === 'stopped' || lastRuns.some(({ status }) => status === 'interrupted')) return 'interrupted';
  if (error) return 'failed';
  const isUnfinished = ({ status, conversationId, teamId }: Task): boolean =>
    status !== 'completed' && (teamId ?? conversationId) !== null;
  return changes.some(({ status }) => status === 'held' || status === 'reopened') ||
    tasks.some(isUnfinished) ||
    hasUnmendedFailure
    ? 'partial'
    : 'completed';
}

function runLine(run: Run, parentConversationId: string | null, approvals: Approval[]): Report['runs'][number] {
  const { conversationId, agent, provider, model, effort, notes, error } = run;
  const isAsking = approvals.some((approval) => approval.conversationId === conversationId);
  const status =
    run.status === 'running' || run.status === 'stopping' ? (isAsking ? 'needs_approval' : 'running') : run.status;
  return {
    conversationId,
    parentConversationId,
    agent,
    status,
    provider,
    model,
    effort,
    notes,
    ...(error && { error }),
  };
}

/** Derived from what is stored, each time: work that lands later changes the report of the request that made it. */
export async function reportOf(records: Records, conversationId: string, requestId: string): Promise<Report> {
  const request = await records.requests.get(requestId);
  const runs = await records.runs.all({ requestId });
  const approvals = await records.approvals.all({ requestId, status: 'pending' });
  const allChanges = await records.changes.all({ requestId });
  const changes = allChanges.filter(({ status }) => status !== 'merged' && status !== 'open');
  const tasks = await records.tasks.all({ requestId });
  const conversations: Conversation[] = await records.conversations.all({
    id: [...new Set(runs.map((run) => run.conversationId))],
  });
  const { unpricedTokens: _, ...usage } = await records.spending.ofRequest(requestId);

  const parents = new Map(conversations.map(({ id, parentId }) => [id, parentId]));
  // A colleague that failed has not done its work, even if a late result woke it afterwards.
  const leading = runs.filter((run) => run.conversationId === conversationId || !parents.get(run.conversationId));
  const error = request.error ?? leading.findLast((run) => run.error)?.error ?? undefined;
  const lastRuns = [...new Map(leading.map((run) => [run.conversationId, run])).values()];
  const status = statusOf({
    request,
    lastRuns,
    error,
    approvals,
    changes,
    tasks,
    hasUnmendedFailure: unmended(runs, conversations, allChanges).length > 0,
  });
  const contest = await records.contests.last({ conversationId, requestId });
  const own = runs.filter((run) => run.conversationId === conversationId);
  const speaking = own.length === 0 && contest ? await leadingRuns(records, contest) : own;
  const contests = (await standingsWhere(records, { requestId })).map(({ reason, attempts }) => ({ reason, attempts }));
  const origin = await records.conversations.get(conversationId);
  const { number, url } = (await branchOf(records, origin))?.pullRequest ?? {};
  return {
    status,
    conversationId,
    requestId,
    ...(origin.branch && { branch: origin.branch }),
    ...(number && url && { pullRequest: { number, url } }),
    text: speaking.findLast((run) => run.text)?.text ?? '',
    ...(status === 'failed' && { error }),
    runs: runs.map((run) => runLine(run, parents.get(run.conversationId) ?? null, approvals)),
    changes: changes.map(({ id, agent, status, files, ref, commit, reason, ...rest }) => ({
      id,
      agent,
      status,
      files,
      ...(ref && { ref }),
      ...(commit && { commit }),
      ...(reason && { reason }),
      ...(warningsOn(rest).length > 0 && { notes: warningsOn(rest) }),
      ...(rest.reviews.length > 0 && { findings: latestFindings(rest.reviews) }),
    })),
    ...(contests.length > 0 && { contests }),
    approvals: approvals.map(({ id, agent, question }) => ({ id, agent, summary: summarise(question) })),
    usage,
  };
}

import type { Cadre } from '@cadre/core';
import { explainNote, type Report, type Status, type Usage } from '@cadre/protocol';
import { EXIT_CODES } from '../exit-codes.ts';
import { heldLine, shortCommit } from './changes.ts';
import { howToResume } from './halts.ts';
import { describeContest, findingLines } from './opinions.ts';
import { cost, inOneLine, print, printJson, tell } from './output.ts';
import { describeTeam } from './questions.ts';

export const HOW_TO_ANSWER =
  'Answer with `cadre resume` in a terminal, or in the web app. `cadre resume --yes` accepts all but trust, and leaves questions to the agent.';

const WORST_FIRST: Status[] = ['interrupted', 'failed', 'needs_approval', 'running', 'partial', 'completed'];

/** Several requests as one: the worst status, and everything that they ran and changed. */
function combine(reports: Report[]): Report {
  const [worst] = reports.toReversed().sort((a, b) => WORST_FIRST.indexOf(a.status) - WORST_FIRST.indexOf(b.status));
  const sum = (field: keyof Usage): number => reports.reduce((total, { usage }) => total + usage[field], 0);
  const contests = reports.flatMap((report) => report.contests ?? []);
  return {
    ...(worst ?? { status: 'completed', conversationId: '', requestId: null, text: '' }),
    runs: reports.flatMap(({ runs }) => runs),
    changes: reports.flatMap(({ changes }) => changes),
    ...(contests.length > 0 && { contests }),
    approvals: reports.flatMap(({ approvals }) => approvals),
    usage: {
      inputTokens: sum('inputTokens'),
      cachedInputTokens: sum('cachedInputTokens'),
      outputTokens: sum('outputTokens'),
      costUsd: sum('costUsd'),
    },
  };
}

/** Rendered for a reader, and as it is for a program. */
async function printReply(text: string): Promise<void> {
  const { stdout } = process;
  if (!stdout.isTTY || process.env.TERM === 'dumb') return print(text);
  const { renderMarkdown } = await import('./markdown.ts');
  stdout.write(`${renderMarkdown(text, stdout.columns || 80).join('\n')}\n`);
}

async function tellWhyItStopped({ requests }: Cadre, { status, requestId, error }: Report): Promise<void> {
  const halt = requestId && status !== 'completed' ? await requests.haltOf(requestId) : undefined;
  const failure = error ?? halt?.error;
  if (failure) tell(failure.message, 'red');
  if (halt) tell(howToResume(halt), 'yellow');
}

function tellOfBranch({ branch, pullRequest, changes, runs }: Report): void {
  const commits = changes.flatMap(({ commit }) => (commit ? shortCommit(commit) : []));
  if (branch && commits.length + runs.length > 0)
    tell(`branch ${branch}: ${[...new Set(commits)].join(', ') || 'no new commit'}`);
  if (pullRequest) tell(`pull request #${pullRequest.number}: ${pullRequest.url}`);
}

async function printOutcome(cadre: Cadre, whole: Report, reports: Report[]): Promise<void> {
  const { status, text, runs, changes, approvals, usage } = whole;
  if (text) await printReply(text);
  const noted = runs.flatMap(({ agent, notes }) => notes.map((note) => `note for ${agent}: ${explainNote(note)}`));
  for (const line of new Set(noted)) tell(line, 'yellow');
  for (const contest of whole.contests ?? []) tell(describeContest(contest));
  for (const change of changes) {
    if (change.status === 'held') tell(...heldLine(change));
    for (const line of findingLines(change.findings)) tell(line, 'yellow');
  }
  for (const report of reports) tellOfBranch(report);
  for (const { agent, summary } of approvals) tell(`${agent} waits for you: ${summary}`, 'yellow');
  for (const { requestId } of approvals.length > 0 ? reports : []) {
    for (const { question } of requestId ? await cadre.approvals.waiting(requestId) : [])
      if (question.kind === 'team') tell(describeTeam(question));
  }
  if (approvals.length > 0) tell(HOW_TO_ANSWER);
  for (const report of reports) await tellWhyItStopped(cadre, report);
  const tokens = `${usage.inputTokens.toLocaleString('en')} tokens in, ${usage.outputTokens.toLocaleString('en')} out`;
  if (runs.length > 0) tell(`${status.replace('_', ' ')}: ${inOneLine(tokens, cost(usage.costUsd))}`, 'dim');
}

/** What a command has to say beside its requests. */
export interface Remarks {
  /** In place of a reply, if there is none. */
  text?: string;
  /** They fail the command. */
  problems?: string[];
}

/** The colleague's reply goes to standard output, and Cadre's own account to standard error. */
export async function finishWith(
  cadre: Cadre,
  reports: Report[],
  json: boolean | undefined,
  { text = '', problems }: Remarks = {},
): Promise<void> {
  const whole = combine(reports);
  whole.text ||= text;
  if (problems?.length && whole.status === 'completed') whole.status = 'failed';
  process.exitCode = EXIT_CODES[whole.status];
  if (json) return printJson({ ...whole, problems });
  await printOutcome(cadre, whole, reports);
  for (const problem of problems ?? []) tell(problem, 'red');
}

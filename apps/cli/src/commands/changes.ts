import { type Cadre, headline } from '@cadre/core';
import {
  type Change,
  type CheckResult,
  latestFindings,
  latestReviews,
  type ResponseOf,
  warningsOn,
} from '@cadre/protocol';
import { EXIT_CODES } from '../exit-codes.ts';
import type { Context } from '../installation.ts';
import { isInteractive } from '../terminal/ask.ts';
import { unlessCalledOff } from '../terminal/call-off.ts';
import { describeRedefined, stateOf } from '../terminal/changes.ts';
import { follow } from '../terminal/follow.ts';
import { tellOfUnfinished } from '../terminal/halts.ts';
import { type InstallOffer, offerInstall } from '../terminal/offer-install.ts';
import { describeContest, describeVerdict, findingLines } from '../terminal/opinions.ts';
import { print, printJson, printTable, tell } from '../terminal/output.ts';
import { type Action, pickWork } from '../terminal/pick-work.ts';
import { HOW_TO_ANSWER } from '../terminal/report.ts';

const MAX_LISTED = 1000;
const LATEST_CONTESTS = 3;

interface Options {
  cwd: string;
  comment?: string;
  name?: string;
  message?: string;
  skipGate?: boolean;
  yes?: boolean;
  json?: boolean;
}

/** A writer's first command opens a change, though it may never write anything. */
function isListed({ status, files }: Change): boolean {
  return status !== 'merged' && (status !== 'open' || files.length > 0);
}

async function list(cadre: Cadre, cwd: string, all: Change[]): Promise<void> {
  if (all.length === 0) tell('No work is under way, landed or held in this project.');
  printTable(
    all.map((change) => [change.id, stateOf(change), change.agent, change.title, headline(change.files.join(', '))]),
  );
  for (const { id, status, reviews } of all) {
    const findings = status === 'held' || status === 'review' ? findingLines(latestFindings(reviews)) : [];
    if (findings.length > 0) tell([`${id}:`, ...findings].join('\n  '), 'yellow');
  }
  for (const contest of (await cadre.changes.contestsOf(all)).slice(-LATEST_CONTESTS)) tell(describeContest(contest));
  await tellOfUnfinished(cadre, cwd);
}

function describeCheck({ name, status, output, hint }: CheckResult): string {
  return [`${name}: ${status}`, ...(status === 'passed' ? [] : [output.trimEnd(), hint])].filter(Boolean).join('\n');
}

function show({ change, diff, contest }: ResponseOf<'GET /changes/:id'>): void {
  const { id, title, agent, ref, reason, gate } = change;
  const lines = [
    title,
    `${id}, by ${agent}: ${stateOf(change)}${ref ? ` at ${ref}` : ''}`,
    reason,
    ...warningsOn(change),
    ...(gate ? [describeRedefined(gate), ...gate.checks.map(describeCheck)] : []),
    ...latestReviews(change.reviews).map(describeVerdict),
    ...findingLines(latestFindings(change.reviews)),
    contest && describeContest(contest),
  ];
  print(`${lines.filter(Boolean).join('\n')}\n\n${diff}`);
}

function tellOfInstall(install: InstallOffer): void {
  if (install.status === 'needs_approval') {
    tell(`Its new dependencies wait to be installed in your checkout: ${install.commands.join(', ')}`, 'yellow');
    tell(HOW_TO_ANSWER);
  } else tell(install.outcome, install.status === 'failed' ? 'red' : undefined);
}

/** Its request may have been stopped long before, and stays so. */
async function followRetry(cadre: Cadre, { id, requestId }: Change, json: boolean | undefined): Promise<void> {
  await follow(cadre, [{ requestId }], json);
  if (process.exitCode !== EXIT_CODES.interrupted || (await cadre.changes.show(id)).change.status !== 'landed') return;
  process.exitCode = EXIT_CODES.completed;
  if (!json) tell('This work has landed. The rest of its request stays stopped.');
}

export async function changes(
  { cadre }: Context,
  action: Action | 'list',
  id: string | undefined,
  options: Options,
): Promise<void> {
  const { cwd, comment, name, message, skipGate, yes, json } = options;
  const all = (await cadre.changes.list({ cwd, limit: MAX_LISTED })).filter(isListed);
  if (action === 'list') return json ? printJson({ changes: all }) : list(cadre, cwd, all);
  const { id: chosen, wholeRequest } = pickWork(all, action, id);
  if (action === 'show') {
    const shown = await cadre.changes.show(chosen);
    return json ? printJson(shown) : show(shown);
  }

  const sinceSeq = await cadre.lastEventSeq();
  const done = await unlessCalledOff(cadre, (signal) =>
    cadre.changes.act(chosen, { action, comment, name, message, skipGate, wholeRequest }, signal),
  );
  const { requestId, title, files } = done.change;
  if (yes) await cadre.approvals.acceptAll(requestId);
  if (action === 'retry') return followRetry(cadre, done.change, json);
  if (!json) {
    // With no id, the user has yet to learn which work this was.
    if (!id && !wholeRequest) tell(`${title} (${chosen}): ${headline(files.join(', '))}`);
    print(done.outcome);
    if (action === 'land') for (const warning of warningsOn(done.change)) tell(warning, 'yellow');
  }
  const install =
    action === 'land' ? await offerInstall(cadre, requestId, sinceSeq, !json && isInteractive()) : undefined;
  if (install && install.status !== 'done') process.exitCode = EXIT_CODES[install.status];
  if (json) printJson({ ...done, install });
  else if (install) tellOfInstall(install);
  // Landing can set its writer's request going again.
  await cadre.requests.quiet();
}

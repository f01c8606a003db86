import type { Cadre } from '@cadre/core';
import { type AutomationRunSummary, type AutomationSummary, codeOf } from '@cadre/protocol';
import { describePullRequest } from './branches.ts';
import { cost, inOneLine, tell } from './output.ts';

function moment(at: number): string {
  return new Date(at).toLocaleString('en-GB', {
    day: 'numeric',
    month: 'short',
    year: 'numeric',
    hour: '2-digit',
    minute: '2-digit',
    timeZoneName: 'short',
  });
}

export function describeNext({ enabled, problem, nextRunAt }: AutomationSummary): string {
  if (!enabled) return 'paused';
  if (problem) return 'cannot run';
  if (nextRunAt === null) return 'waits for an issue';
  return nextRunAt > Date.now() ? `next ${moment(nextRunAt)}` : 'due';
}

export function describeRun({ startedAt, status, branch, pullRequest, costUsd }: AutomationRunSummary): string {
  const left = pullRequest ? describePullRequest(pullRequest) : (branch?.name ?? 'no branch');
  return `last ${moment(startedAt)}: ${inOneLine(status.replace('_', ' '), left, cost(costUsd))}`;
}

export function tellOfProblems(automations: AutomationSummary[]): void {
  for (const { name, problem } of automations) if (problem) tell(`${name} cannot run. ${problem}`, 'yellow');
}

/** A mistake in the config has been told of already. */
export async function tellOfAutomations(cadre: Cadre): Promise<void> {
  const all = await cadre.automations
    .list()
    .catch((error) => (codeOf(error) === 'invalid-config' ? [] : Promise.reject(error)));
  if (all.length > 0) tell(`Automations: ${all.map((each) => `${each.name} (${describeNext(each)})`).join(', ')}.`);
  tellOfProblems(all);
}

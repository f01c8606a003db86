import { headline } from '@cadre/core';
import { type Change, type GateResult, warningsOn } from '@cadre/protocol';
import type { Style } from './output.ts';

type Line = [text: string, style: Style];

const STATES: Partial<Record<Change['status'], string>> = {
  open: 'being written',
  verifying: 'being checked',
  reopened: 'back with its writer',
  review: 'waits for your review',
};

export const AWAITED: Record<NonNullable<Change['awaits']>, string> = {
  rivals: 'waiting for the other attempts',
  reviewers: 'with its reviewers',
};

export const shortCommit = (id: string): string => id.slice(0, 7);

export function stateOf({ status, awaits, order, branch }: Change): string {
  return `${awaits ? AWAITED[awaits] : (STATES[status] ?? status)}${branch ? ` on ${branch}` : ''}${order ? ` (${order} under way)` : ''}`;
}

export function latestLanded(changes: Change[]): Change | undefined {
  return changes.toSorted((a, b) => b.updatedAt - a.updatedAt).find(({ status }) => status === 'landed');
}

export function landingLine(change: Change): Line {
  const warnings = warningsOn(change);
  const { agent, files, branch, commit } = change;
  const where = `${branch ? ` on ${branch}` : ''}${commit ? ` (${shortCommit(commit)})` : ''}`;
  const text = [`${agent}: landed ${headline(files.join(', '))}${where}`, ...warnings].join('\n  ');
  return [text, warnings.length > 0 ? 'yellow' : 'green'];
}

interface Held {
  id: string;
  agent: string;
  ref?: string | null;
  reason?: string | null;
  notes?: string[];
  discards?: string[];
}

export function heldLine({ id, agent, ref, reason, ...rest }: Held): Line {
  const account = `held: the work of ${agent}${ref ? `, at ${ref}` : ''}. ${reason}`;
  return [[account, ...warningsOn(rest), `cadre changes show|land|retry|discard ${id}`].join('\n  '), 'yellow'];
}

export function describeRedefined({ redefined }: GateResult): string | undefined {
  return redefined && `These are the checks as they were before this work changed ${redefined.join(', ')}.`;
}

import type { Conversation, Overview } from '@cadre/protocol';
import { listed, plural } from '../lib/format.ts';
import { helpersOf, isAtWork, type Worker } from '../work/family.ts';
import { isOpen } from '../work/states.ts';

const MOST_NAMED = 3;

type NameOf = (who: Conversation) => string;

export function namesOf(workers: Worker[], nameOf: NameOf): string[] {
  const names = [...new Set(workers.map(nameOf))];
  return names.length > MOST_NAMED || names.length < workers.length ? [plural(workers.length, 'agent')] : names;
}

/** What Stop would end, if anything. Empty when that is only the reply in view. */
export function describeStop(overview: Overview, { id, parentId }: Conversation, nameOf: NameOf): string | undefined {
  const find = (wanted: string | null): Worker | undefined => overview.conversations.find((one) => one.id === wanted);
  const [self, parent] = [find(id), find(parentId)];
  const helpers = helpersOf(overview, id);
  if (!self || !isAtWork(overview, self)) return undefined;

  const teams = overview.teams.filter(({ leadId }) => leadId === id).map((team) => team.id);
  const tasks = overview.tasks.filter((task) => teams.includes(task.teamId ?? '') && isOpen(task));
  const others = namesOf(helpers, nameOf);
  const cancels = tasks.length > 0 ? ` It cancels the team’s ${plural(tasks.length, 'open task')}.` : '';
  if (parent) return `Stop applies only to ${listed([nameOf(self), ...others])}, not to ${nameOf(parent)}.${cancels}`;

  const also = others.length > 0 ? `Stop includes ${listed(others)}.` : cancels && 'Stop ends the team’s work.';
  const hasCards = overview.requests.some(({ isCard, settled }) => isCard && !settled);
  return `${also}${cancels}${hasCards ? ' Your cards on the board go on.' : ''}`.trim();
}

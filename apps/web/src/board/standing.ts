import type { Change, Halt, Overview, ResponseOf, Wait } from '@cadre/protocol';
import { useApi } from '../api/queries.ts';
import { useNames } from '../api/workplace.ts';
import { inScreenWords } from '../lib/wording.ts';
import { explainHalt } from '../ui/halt-notice.tsx';
import type { State } from '../ui/status.tsx';
import { explainWait } from '../ui/wait-notice.tsx';
import { awaitedBy } from '../work/dependencies.ts';
import { explainHeld, heldWorkOf, stateOfTask, workerOn } from '../work/states.ts';

export type Card = ResponseOf<'GET /tasks'>['tasks'][number];

/** Why a card does not move. */
export type Obstacle = { why: string } & (
  | { kind: 'no-agent' | 'blocked' }
  | { kind: 'halt'; halt: Halt }
  | { kind: 'held'; change: Change }
  | { kind: 'wait'; wait: Wait }
  | { kind: 'dependency'; other: Card }
);

function lacksAgent({ status, teamId, agentId }: Card): boolean {
  return status === 'pending' && !teamId && !agentId;
}

function troubleWith(card: Card): string | undefined {
  if (card.status === 'failed') return 'has failed';
  if (card.status === 'cancelled') return 'was cancelled';
  if (card.halt) return 'has stopped';
  return lacksAgent(card) ? 'has no agent' : undefined;
}

function obstacleTo(card: Card, cards: Card[], overview: Overview | undefined): Obstacle | undefined {
  if (card.halt) return { kind: 'halt', halt: card.halt, why: explainHalt(card.halt) };
  const change = heldWorkOf(card, overview);
  if (change) return { kind: 'held', change, why: explainHeld(change) };
  if (card.status === 'in_progress') {
    const wait = workerOn(card, overview)?.wait;
    if (wait) return { kind: 'wait', wait, why: explainWait(wait) };
    return card.blocked ? { kind: 'blocked', why: inScreenWords(card.blocked) } : undefined;
  }
  const other = awaitedBy(card, cards).find(troubleWith);
  if (other) return { kind: 'dependency', other, why: `It waits for “${other.title}”, which ${troubleWith(other)}.` };
  return lacksAgent(card) ? { kind: 'no-agent', why: 'It has no agent yet.' } : undefined;
}

export function useAssignersOverview(card: Card, isWanted = true): Overview | undefined {
  return useApi('GET /conversations/:id/overview', isWanted ? { id: card.assignerId } : null).data;
}

interface Standing {
  state: State;
  /** The name of its member or agent. */
  owner: string | null;
  obstacle: Obstacle | undefined;
}

export function useStanding(card: Card, cards: Card[]): Standing {
  const nameOf = useNames(card.project);
  const overview = useAssignersOverview(card, card.status === 'in_progress' || card.status === 'failed');
  return {
    state: stateOfTask(card, overview),
    owner: card.member ?? (card.agentId && nameOf(card.agentId)),
    obstacle: obstacleTo(card, cards, overview),
  };
}

import { type Agent, CadreError, type Conversation } from '@cadre/protocol';
import { foldId, type Settings } from '@cadre/settings';
import * as z from 'zod';
import { listed, withinBudget } from '../base/text.ts';

/** Names match whatever their case or surrounding spaces. */
export function findNamed<Item>(
  items: readonly Item[],
  name: string,
  nameOfItem: (item: Item) => string,
): Item | undefined {
  return items.find((item) => foldId(nameOfItem(item)) === foldId(name));
}

export function isColleague({ tier }: Agent): boolean {
  return tier !== 'specialist';
}

const KINDS = {
  agent: () => true,
  colleague: isColleague,
  specialist: (agent: Agent) => !isColleague(agent),
};

/** An enabled agent of this kind. A refusal says why, and lists those that would do. */
export function requireAgent({ agents }: Settings, id: unknown, kind: keyof typeof KINDS = 'agent'): Agent {
  const agent = typeof id === 'string' ? findNamed(agents, id, (candidate) => candidate.id) : undefined;
  if (agent?.enabled && KINDS[kind](agent)) return agent;
  const valid = agents
    .filter((candidate) => candidate.enabled && KINDS[kind](candidate))
    .map((candidate) => candidate.id);
  const why = !agent
    ? `There is no agent ${JSON.stringify(id)}`
    : `${agent.id} is ${agent.enabled ? `not a ${kind}` : 'disabled'}`;
  throw new CadreError('invalid-input', `${why}. The ${kind}s are: ${listed(valid, 60) || 'none'}.`);
}

/** Those that a message has room for. */
export function listedAgents(agents: Agent[]): Agent[] {
  return withinBudget(agents, ({ id, role }) => id + role);
}

export function describeRoster(agents: Agent[]): string {
  const list = (heading: string, kind: keyof typeof KINDS): string[] => {
    const lines = agents
      .filter((agent) => agent.enabled && KINDS[kind](agent))
      .map(({ id, role }) => `- ${id}: ${role}`);
    return lines.length > 0 ? [heading, ...lines] : [];
  };
  return [...list('Specialists:', 'specialist'), ...list('Colleagues:', 'colleague')].join('\n') || 'Nobody else.';
}

/** What others call it: a member by its name in the team, anyone else by its agent's id. */
export function nameOf({ conversation }: { conversation: Conversation }): string {
  return conversation.kind === 'member' ? conversation.title : conversation.agentId;
}

/** With no id, the first enabled one. */
export function requireColleague(settings: Settings, id: string | undefined): Agent {
  const chosen = id ?? settings.agents.find((agent) => agent.enabled && isColleague(agent))?.id;
  if (chosen === undefined)
    throw new CadreError('invalid-config', 'No colleague is enabled. Add an agent of tier primary or team.');
  return requireAgent(settings, chosen, 'colleague');
}

/** A tool's argument. Any value is let through, so that a wrong one is refused with the list of valid ids. */
export function agentId(): z.ZodType<unknown> {
  return z.unknown().meta({ type: 'string' });
}

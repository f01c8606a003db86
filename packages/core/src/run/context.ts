import type { Conversation, Message, Mode } from '@cadre/protocol';
import type { Records } from '@cadre/store';
import { describeRoster } from '../router/roster.ts';
import { localDay } from '../safety/ledger.ts';
import { memberNames, teamOf } from '../team/describe.ts';
import { canDelegate } from '../tools/offer.ts';
import type { ActiveRun } from './active-run.ts';

type Context = NonNullable<Message['context']>;

const MODES: Record<Mode, string> = {
  solo: 'Solo: do the work yourself.',
  auto: `Auto: do small things yourself and delegate what is another role's work. \
Propose a team only for a missing role, for epic work, or when the user asks for one in any words.`,
  deep: `Deep: split non-trivial work into one specialist per independent part, each with a self-contained brief. \
Hand off what another colleague owns. Propose a team only for a missing role. \
Check important results, and write the synthesis yourself.`,
};

const DELEGATE_ONLY = ' Delegate mode is on: you only coordinate and read, and others make every change.';

export function describeMode({ mode, delegate }: Conversation): string {
  return MODES[mode] + (delegate ? DELEGATE_ONLY : '');
}

/**
 * What changes over a conversation's life goes in its messages, which keeps the prompt's prefix stable.
 * Gives the sections that `earlier` messages have not already told the model.
 */
export async function newContext(records: Records, run: ActiveRun, earlier: Message[]): Promise<Context> {
  const { conversation, agent, services } = run;
  const current: Context = { date: localDay() };
  if (canDelegate([...run.tools.keys()])) {
    current.roster = describeRoster(services.settingsAt(conversation).agents.filter(({ id }) => id !== agent.id));
    current.mode = describeMode(conversation);
  }
  const team = conversation.kind === 'member' ? await teamOf(records, conversation.id) : undefined;
  if (team) {
    const others = (await memberNames(records, team.id)).filter((name) => name !== conversation.title);
    current.you = `You are ${conversation.title}. You can write to: ${['lead', ...others].join(', ')}.\nThe team's goal: ${team.goal}`;
  }
  const told: Context = Object.assign({}, ...earlier.map(({ context }) => context));
  return Object.fromEntries(Object.entries(current).filter(([name, text]) => told[name] !== text));
}

import {
  AUTO_MODEL,
  CadreError,
  type Conversation,
  type Phase,
  type Plan,
  type Question,
  type Task,
  type Team,
} from '@cadre/protocol';
import { newId, type Records } from '@cadre/store';
import { catalogueOf } from '../binding/bind.ts';
import { chooseModel, modelForMembers, referenceTo } from '../binding/model.ts';
import type { Actor, Commit } from '../requests/actor.ts';
import { askUser, findApproval, withReason } from '../requests/approvals.ts';
import { type Inheritance, lineage, requireRoomBelow } from '../requests/conversations.ts';
import { LIVE_TEAM, OPEN_TASK } from '../requests/states.ts';
import { isAllowedInAdvance } from '../tools/permission.ts';
import type { Kit } from '../tools/tool.ts';
import { describeTeamOf, teamOf } from './describe.ts';
import { addMember } from './members.ts';
import { planTeam } from './planner.ts';
import { objectionTo } from './task-hooks.ts';
import { newTask } from './tasks.ts';

/** What the estimate takes one task to use, with cache reads counted at their lower price. */
const TOKENS_PER_TASK = { input: 80_000, output: 8_000 };

type Card = Extract<Question, { kind: 'team' }>;

interface Proposal {
  key: string;
  goal: string;
  complexity?: string;
}

export const TO_PROPOSE = [
  'actor',
  'settings',
  'hooks',
  'workspace',
  'background',
  'models',
  'settingsFiles',
  'inheritance',
] as const;
type Lead = Pick<Kit, (typeof TO_PROPOSE)[number]>;

export function inheritanceForMembers({ settings, conversation }: Actor, lead: Inheritance): Inheritance {
  const { routing } = settings().config;
  return { ...lead, storedModel: modelForMembers(lead.storedModel, conversation.pickedModel === AUTO_MODEL, routing) };
}

async function drawCard(lead: Lead, { goal, complexity }: Proposal, inheritance: Inheritance): Promise<Card> {
  const { agents, config } = lead.actor.settings();
  const plan = await planTeam(lead, agents, goal, complexity);
  const catalogue = catalogueOf(config, lead.models);
  const bindings: Card['bindings'] = {};
  const usdPerTask = new Map<string, number>();
  for (const { name, agentId, model, effort } of plan.members) {
    const agent = agents.find(({ id }) => id === agentId);
    const choice = await chooseModel(catalogue, {
      picked: model ?? null,
      own: agent?.model,
      stored: inheritance.storedModel,
    });
    bindings[name] = {
      model: choice ? referenceTo(choice.model) : null,
      effort: effort ?? agent?.effort ?? inheritance.inheritedEffort,
    };
    const { input = Number.NaN, output = Number.NaN } = choice?.model.price ?? {};
    usdPerTask.set(name, (input * TOKENS_PER_TASK.input + output * TOKENS_PER_TASK.output) / 1e6);
  }
  const dearest = Math.max(...usdPerTask.values());
  const total = plan.phases
    .flatMap(({ tasks }) => tasks)
    .reduce((sum, { member }) => sum + (usdPerTask.get(member ?? '') ?? dearest), 0);
  return { kind: 'team', goal, plan, bindings, estimateUsd: Number.isNaN(total) ? null : total };
}

/** Turns phases, from the team's `firstPhase` on, into tasks. One that a hook refuses is cancelled from the start. */
export async function tasksFor(
  { actor, hooks }: Pick<Kit, 'actor' | 'hooks'>,
  team: Team,
  phases: Phase[],
  firstPhase: number,
  earlier: Task[] = [],
): Promise<Task[]> {
  const tasks = phases.flatMap((phase, index) =>
    phase.tasks.map(({ id, title, brief, member, dependsOn }) =>
      newTask(actor.conversation, team.requestId, {
        label: id,
        title,
        brief,
        member: member ?? null,
        dependsOn: dependsOn ?? [],
        teamId: team.id,
        phase: firstPhase + index,
      }),
    ),
  );
  const ids = new Map([...earlier, ...tasks].map(({ label, id }) => [label, id]));
  for (const task of tasks) {
    task.dependsOn = task.dependsOn.flatMap((label) => ids.get(label) ?? []);
    const objection = await objectionTo(hooks, task);
    if (objection) Object.assign(task, { status: 'cancelled', result: objection });
  }
  return tasks;
}

function createMissing({ actor, settingsFiles }: Lead, { missing }: Plan): void {
  const known = actor.settings().agents.map(({ id }) => id);
  for (const { agentId, role } of missing ?? []) {
    if (!known.includes(agentId)) settingsFiles.saveAgent(agentId, { name: agentId, tier: 'specialist', role });
  }
}

/** A team that a spent budget froze gives way; one that is running does not. */
async function requireNoTeam(tx: Records, conversation: Conversation): Promise<void> {
  requireRoomBelow(await lineage(tx, conversation));
  if (await teamOf(tx, conversation.id)) {
    throw new CadreError(
      'conflict',
      'This conversation already has a running team. Add to it with assign_task or add_member.',
    );
  }
  const frozen = await tx.teams.updateAll({ leadId: conversation.id, status: LIVE_TEAM }, { status: 'ended' });
  await tx.tasks.updateAll({ teamId: frozen.map(({ id }) => id), status: OPEN_TASK }, { status: 'cancelled' });
}

/** Plans a team and waits for the user's verdict. What it returns starts the team, and says what became of the proposal. */
export async function proposeTeam(lead: Lead, proposal: Proposal): Promise<Commit> {
  const { actor } = lead;
  const { conversation, requestId, store } = actor;
  await store.write((tx) => requireNoTeam(tx, conversation));
  const inheritance = inheritanceForMembers(actor, lead.inheritance);
  const card =
    ((await findApproval(actor, proposal.key))?.question as Card | undefined) ??
    (await drawCard(lead, proposal, inheritance));
  const { needsPlan } = await store.read.requests.get(requestId);
  const isAllowed = !needsPlan && (await isAllowedInAdvance(lead, 'propose_team'));
  const answer = await askUser(actor, proposal.key, card, isAllowed);
  if (answer.decision === 'deny')
    return async () => withReason('The user skipped the team, so none was started.', answer);

  const plan = answer.plan ?? card.plan;
  createMissing(lead, plan);
  const team: Team = {
    id: newId(),
    leadId: conversation.id,
    requestId,
    goal: card.goal,
    status: 'running',
    leadWarned: false,
    phases: plan.phases.map(({ name }) => name),
    phase: 0,
    createdAt: Date.now(),
  };
  const tasks = await tasksFor(lead, team, plan.phases, 0);
  return async (tx) => {
    await requireNoTeam(tx, conversation);
    // The card was the plan.
    if (needsPlan) await tx.requests.update(requestId, { needsPlan: false });
    await tx.teams.add(team);
    for (const member of plan.members) await addMember(tx, team, conversation, member, inheritance);
    for (const task of tasks) await tx.tasks.add(task);
    const description = await describeTeamOf(tx, conversation.id);

    return `The team has started, and works without you. You will get a message when it needs you and when it ends.\n${description}`;
  };
}

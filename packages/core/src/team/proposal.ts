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
import { catalogueAt } from '../binding/bind.ts';
import { chooseModel, modelForMembers, referenceTo } from '../binding/model.ts';
import { type Inheritance, lineage, requireRoomBelow } from '../router/conversations.ts';
import { advance } from '../run/advance.ts';
import { LIVE_TEAM, OPEN_TASK } from '../run/states.ts';
import { askUser, findApproval, withReason } from '../safety/approvals.ts';
import type { HookCaller } from '../safety/hooks.ts';
import { isAllowedInAdvance } from '../safety/permission.ts';
import type { Actor, Commit } from '../site/actor.ts';
import { objectionTo } from './assign.ts';
import { describeTeamOf, teamOf } from './describe.ts';
import { addMember } from './members.ts';
import { planTeam } from './planner.ts';
import { newTask } from './tasks.ts';

/** What the estimate takes one task to use, with cache reads counted at their lower price. */
const TOKENS_PER_TASK = { input: 80_000, output: 8_000 };

type Card = Extract<Question, { kind: 'team' }>;

interface Proposal {
  key: string;
  goal: string;
  complexity?: string;
  /** The lead's own model and effort. */
  inheritance: Inheritance;
}

export function inheritanceForMembers({ services, conversation }: Actor, lead: Inheritance): Inheritance {
  const { routing } = services.settingsAt(conversation).config;
  return { ...lead, storedModel: modelForMembers(lead.storedModel, conversation.pickedModel === AUTO_MODEL, routing) };
}

async function drawCard(lead: HookCaller, { goal, complexity }: Proposal, inheritance: Inheritance): Promise<Card> {
  const { agents } = lead.services.settingsAt(lead.conversation);
  const plan = await planTeam(lead, agents, goal, complexity);
  const catalogue = catalogueAt(lead.services, lead.conversation);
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
  lead: HookCaller,
  team: Team,
  phases: Phase[],
  firstPhase: number,
  earlier: Task[] = [],
): Promise<Task[]> {
  const tasks = phases.flatMap((phase, index) =>
    phase.tasks.map(({ id, title, brief, member, dependsOn }) =>
      newTask(lead.conversation, team.requestId, {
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
    const objection = await objectionTo(lead, task);
    if (objection) Object.assign(task, { status: 'cancelled', result: objection });
  }
  return tasks;
}

function createMissing({ services, conversation }: Actor, { missing }: Plan): void {
  const known = services.settingsAt(conversation).agents.map(({ id }) => id);
  for (const { agentId, role } of missing ?? []) {
    if (!known.includes(agentId))
      services.settingsFiles.saveAgent(agentId, { name: agentId, tier: 'specialist', role });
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
export async function proposeTeam(lead: HookCaller, proposal: Proposal): Promise<Commit> {
  const { conversation, requestId, services } = lead;
  await services.store.write((tx) => requireNoTeam(tx, conversation));
  const inheritance = inheritanceForMembers(lead, proposal.inheritance);
  const card =
    ((await findApproval(lead, proposal.key))?.question as Card | undefined) ??
    (await drawCard(lead, proposal, inheritance));
  const answer = await askUser(lead, proposal.key, card, await isAllowedInAdvance(lead, lead.settings, 'propose_team'));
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
    await tx.teams.add(team);
    for (const member of plan.members) await addMember(tx, team, conversation, member, inheritance);
    for (const task of tasks) await tx.tasks.add(task);
    const description = await describeTeamOf(tx, conversation.id);
    await advance(tx, conversation, requestId);
    return `The team has started, and works without you. You will get a message when it needs you and when it ends.\n${description}`;
  };
}

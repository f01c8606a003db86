import { type Agent, CadreError, type Phase, type Plan, type PlannedTask } from '@cadre/protocol';
import { headline } from '../base/text.ts';
import { findNamed, isColleague } from '../requests/roster.ts';
import { RESERVED_NAMES } from './members.ts';

const AGENT_ID = /^[\p{L}\p{N}][\p{L}\p{N}_-]{0,63}$/u;

function invalid(problem: string): never {
  throw new CadreError('invalid-input', `The plan is not valid: ${problem}.`);
}

function named(names: string[], name: string, what: string): string {
  return findNamed(names, name, String) ?? invalid(`there is no ${what} ${JSON.stringify(name)}`);
}

function requireNoCycle(tasks: Phase['tasks'], done: string[]): void {
  const ordered = new Set(done);
  let waiting = tasks;
  while (waiting.length > 0) {
    const still = waiting.filter(
      ({ id, dependsOn }) => !(dependsOn?.every((other) => ordered.has(other)) && ordered.add(id)),
    );
    if (still.length === waiting.length)
      invalid(`${still.map(({ id }) => id).join(', ')} depend on each other in a cycle`);
    waiting = still;
  }
}

/** The phases with every name spelled as its owner spells it. A task may depend on its own phase, earlier ones and `earlier` tasks. */
export function checkPhases(phases: Phase[], members: string[], earlier: string[] = []): Phase[] {
  const ids = [...earlier];
  return phases.map((phase) => {
    const before = [...ids];
    for (const { id } of phase.tasks) {
      if (findNamed(ids, id, String)) invalid(`two tasks have the id ${id}`);
      ids.push(id);
    }
    const tasks = phase.tasks.map((task) => ({
      ...task,
      member: task.member ? named(members, task.member, 'member') : null,
      dependsOn: (task.dependsOn ?? []).map((id) => named(ids, id, 'task in this or an earlier phase with the id')),
    }));
    requireNoCycle(tasks, before);
    return { ...phase, tasks };
  });
}

/** The plan with its names resolved, or an error that says what is wrong with it. */
export function checkPlan(plan: Plan, agents: Agent[]): Plan {
  const missing = (plan.missing ?? [])
    .filter(({ agentId }) => !findNamed(agents, agentId, ({ id }) => id))
    .map(({ agentId, role }) => ({ agentId, role: role.trim() || agentId }));
  for (const { agentId } of missing)
    if (!AGENT_ID.test(agentId)) invalid(`${JSON.stringify(agentId)} cannot be an agent's id`);
  const agentIds = [
    ...agents.filter(({ enabled }) => enabled).map(({ id }) => id),
    ...missing.map(({ agentId }) => agentId),
  ];

  const names: string[] = [];
  const members = plan.members.map((member) => {
    // Namesakes would get each other's mail and tasks.
    let { name } = member;
    for (let count = 2; findNamed([...RESERVED_NAMES, ...names], name, String); count += 1)
      name = `${member.name}-${count}`;
    names.push(name);
    return { ...member, name, agentId: named(agentIds, member.agentId, 'enabled agent') };
  });
  const renamed = (task: PlannedTask): PlannedTask => {
    const planned = findNamed(plan.members, task.member ?? '', ({ name }) => name);
    return planned ? { ...task, member: names[plan.members.indexOf(planned)] } : task;
  };
  const phases = checkPhases(
    plan.phases.flatMap((phase) => (phase.tasks.length > 0 ? { ...phase, tasks: phase.tasks.map(renamed) } : [])),
    names,
  );
  if (phases.length === 0) invalid('it has no task');
  return { reasoning: plan.reasoning, members, missing, phases };
}

/** What is proposed when the planner gives nothing usable. */
export function singleAgentPlan(goal: string, agents: Agent[], why: string): Plan {
  const enabled = agents.filter((agent) => agent.enabled);
  const { id } = enabled.find((agent) => !isColleague(agent)) ?? enabled[0] ?? invalid('no agent is enabled');
  const plan = {
    reasoning: `No plan could be made, so one agent takes the whole goal. ${why}`,
    members: [{ name: id, agentId: id }],
    phases: [{ name: 'Work', tasks: [{ id: 't1', title: headline(goal), brief: goal }] }],
  };
  return checkPlan(plan, agents);
}

import { CadreError, type Halt, type Task } from '@cadre/protocol';
import type { Records } from '@cadre/store';
import { headline } from '../base/text.ts';
import { locate } from '../host/locate.ts';
import type { Services } from '../host/services.ts';
import { addRequest, homeThread } from '../requests/conversations.ts';
import { haltIn, troubled } from '../requests/halts.ts';
import { removeTask } from '../requests/history.ts';
import { giveBackToTeam } from '../requests/resume.ts';
import { requireAgent, requireColleague } from '../requests/roster.ts';
import { LIVE_TEAM, OPEN_TASK } from '../requests/states.ts';
import { giveUp, stopConversation } from '../requests/stop.ts';
import { addCardConversation, resolveTasks } from '../team/assign.ts';
import { newTask } from '../team/tasks.ts';

const MAX_LISTED = 1000;

interface CardEdit {
  title?: string;
  brief?: string;
  agentId?: string | null;
  dependsOn?: string[];
  status?: 'pending' | 'cancelled';
}

async function cancel(tx: Records, { id, status, conversationId, requestId, teamId }: Task): Promise<void> {
  if (status === 'completed' || status === 'cancelled')
    throw new CadreError('conflict', `This task is already ${status}.`);
  // Its worker may have gone on to another task.
  if (conversationId && (status === 'in_progress' || (status === 'pending' && !teamId)))
    await stopConversation(tx, await tx.conversations.get(conversationId));
  await tx.tasks.update(id, { status: 'cancelled', blocked: null, result: 'The user cancelled it.' });
  if (await tx.requests.count({ id: requestId, isCard: true, halted: 'budget' })) await giveUp(tx, requestId);
}

/** A card that is run again is a new request, with a budget of its own. */
async function requeue(tx: Records, task: Task): Promise<void> {
  if (OPEN_TASK.includes(task.status)) await cancel(tx, task);
  if (task.teamId) {
    if ((await tx.requests.get(task.requestId)).halted)
      throw new CadreError('conflict', 'Its team has been stopped. Resume it, or write to the lead.');
    await tx.requests.update(task.requestId, { settled: false });
    return giveBackToTeam(tx, task);
  }
  const request = await addRequest(tx, await tx.conversations.get(task.assignerId), task.title, { isCard: true });
  await tx.tasks.update(task.id, { status: 'pending', result: null, requestId: request.id });
}

async function dependenciesFor(tx: Records, { id, project }: Task, names: string[]): Promise<string[]> {
  const ids = (await resolveTasks(tx, project, undefined, names)).map((task) => task.id);
  const reached = new Set(ids);
  for (const each of reached) for (const next of (await tx.tasks.find(each))?.dependsOn ?? []) reached.add(next);
  if (reached.has(id))
    throw new CadreError('invalid-input', 'The card would wait for itself. Take one of these dependencies away.');
  return ids;
}

/** The user's own cards. The first colleague stands as their assigner, and reports on them in its home thread. */
export class Board {
  readonly #services: Services;

  constructor(services: Services) {
    this.#services = services;
  }

  async list(cwd: string): Promise<(Task & { halt: Halt | null })[]> {
    const { store, homeSettings } = this.#services;
    const tasks = (
      await store.read.tasks.latest({ project: locate(this.#services, cwd).project }, MAX_LISTED)
    ).reverse();
    const requests = await troubled(
      store.read,
      await store.read.requests.all({ id: tasks.map(({ requestId }) => requestId) }),
    );
    const haltOf = async ({ requestId, status, conversationId }: Task): Promise<Halt | undefined> => {
      const request = requests.find(({ id }) => id === requestId);
      if (!request || !(request.halted ? OPEN_TASK.includes(status) : status === 'failed')) return undefined;
      const where = request.halted ? request.conversationId : (conversationId ?? '');
      return haltIn(store.read, request, where, () => homeSettings().config.budget);
    };
    return Promise.all(tasks.map(async (task) => ({ ...task, halt: (await haltOf(task)) ?? null })));
  }

  async add({
    cwd,
    title,
    brief,
    agentId,
    dependsOn = [],
  }: {
    cwd: string;
    title: string;
    brief: string;
    agentId?: string;
    dependsOn?: string[];
  }): Promise<Task> {
    const location = locate(this.#services, cwd);
    const settings = this.#services.checkedSettingsAt(location);
    const agent = agentId === undefined ? undefined : requireAgent(settings, agentId);
    const { id } = await this.#services.store.write(async (tx) => {
      const assigner = await homeThread(tx, location, requireColleague(settings, undefined));
      const request = await addRequest(tx, assigner, title, { isCard: true });
      const card = newTask(assigner, request.id, {
        title,
        brief,
        dependsOn: (await resolveTasks(tx, location.project, undefined, dependsOn)).map(({ id }) => id),
      });
      return tx.tasks.add({ ...card, ...(agent && (await addCardConversation(tx, assigner, card, agent.id))) });
    });
    return this.#services.store.read.tasks.get(id);
  }

  /** Giving a card that has begun to another agent runs it anew. */
  async update(id: string, { title, brief, agentId, dependsOn, status }: CardEdit): Promise<Task> {
    await this.#services.store.write(async (tx) => {
      const before = await tx.tasks.get(id);
      const isReassigned = agentId !== undefined && agentId !== before.agentId;
      if (before.teamId && (isReassigned || dependsOn))
        throw new CadreError('conflict', 'A team’s task is handed out by its team. Write to the lead instead.');
      const isBegun = before.status !== 'pending' || (await tx.requests.get(before.requestId)).halted;
      if (status === 'cancelled') await cancel(tx, before);
      else if (isBegun && (status || isReassigned)) await requeue(tx, before);
      else if (before.status === 'in_progress' && (brief ?? before.brief) !== before.brief)
        throw new CadreError('conflict', 'This card is at work. Write to its agent, or cancel it first.');
      const task = await tx.tasks.update(id, {
        title: headline(title ?? before.title),
        brief: brief ?? before.brief,
        dependsOn: dependsOn ? await dependenciesFor(tx, before, dependsOn) : before.dependsOn,
      });
      if (isReassigned) await tx.tasks.update(id, await this.#workerFor(tx, task, agentId));
    });
    return this.#services.store.read.tasks.get(id);
  }

  async remove(id: string): Promise<void> {
    await this.#services.store.write(async (tx) => {
      const task = await tx.tasks.get(id);
      if (await tx.teams.count({ id: task.teamId ?? '', status: LIVE_TEAM }))
        throw new CadreError('conflict', 'Its team is still running. Cancel the task instead.');
      // Either way there is an event, from which other screens learn of it.
      await (OPEN_TASK.includes(task.status) ? cancel(tx, task) : tx.tasks.update(id, { blocked: null }));
      await removeTask(tx, task);
    });
  }

  async #workerFor(tx: Records, task: Task, agentId: string | null): Promise<Pick<Task, 'agentId' | 'conversationId'>> {
    if (agentId === null) return { agentId, conversationId: null };
    const assigner = await tx.conversations.get(task.assignerId);
    return addCardConversation(
      tx,
      assigner,
      task,
      requireAgent(this.#services.checkedSettingsAt(assigner), agentId).id,
    );
  }
}

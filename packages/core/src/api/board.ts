import { CadreError, type Task } from '@cadre/protocol';
import type { Records } from '@cadre/store';
import type { Services } from '../host/services.ts';
import { addRequest, homeThread } from '../requests/conversations.ts';
import { requireAgent, requireColleague } from '../requests/roster.ts';
import { OPEN_TASK } from '../requests/states.ts';
import { stopConversation } from '../requests/stop.ts';
import { addCardConversation, resolveTasks } from '../team/assign.ts';
import { newTask } from '../team/tasks.ts';
import { locate } from './locate.ts';

const MAX_LISTED = 1000;

async function cancel(tx: Records, { id, status, conversationId }: Task): Promise<void> {
  if (!OPEN_TASK.includes(status)) throw new CadreError('conflict', `This task is already ${status}.`);
  if (conversationId) await stopConversation(tx, await tx.conversations.get(conversationId));
  await tx.tasks.update(id, { status: 'cancelled', blocked: null, result: 'The user cancelled it.' });
}

/** A card that is run again is a new request, with a budget of its own. */
async function requeue(tx: Records, task: Task): Promise<void> {
  if (task.teamId) throw new CadreError('conflict', 'A team’s task is run by its team. Write to the lead instead.');
  if (OPEN_TASK.includes(task.status)) throw new CadreError('conflict', 'This card has not ended.');
  const request = await addRequest(tx, await tx.conversations.get(task.assignerId), task.title, { isCard: true });
  await tx.tasks.update(task.id, { status: 'pending', result: null, requestId: request.id });
}

/** The user's own cards. The first colleague stands as their assigner, and reports on them in its home thread. */
export class Board {
  readonly #services: Services;

  constructor(services: Services) {
    this.#services = services;
  }

  async list(cwd: string): Promise<Task[]> {
    const { project } = locate(this.#services, cwd);
    return (await this.#services.store.read.tasks.latest({ project }, MAX_LISTED)).reverse();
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

  async update(id: string, { agentId, status }: { agentId?: string; status?: 'pending' | 'cancelled' }): Promise<Task> {
    await this.#services.store.write(async (tx) => {
      const before = await tx.tasks.get(id);
      if (status) await (status === 'cancelled' ? cancel : requeue)(tx, before);
      const task = await tx.tasks.get(id);
      const assigner = await tx.conversations.get(task.assignerId);
      if (agentId !== undefined) {
        if (task.teamId || task.status !== 'pending')
          throw new CadreError('conflict', 'Only a pending card can be assigned.');
        const agent = requireAgent(this.#services.checkedSettingsAt(assigner), agentId);
        await tx.tasks.update(id, await addCardConversation(tx, assigner, task, agent.id));
      }
    });
    return this.#services.store.read.tasks.get(id);
  }
}

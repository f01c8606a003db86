import type { Conversation, Task } from '@cadre/protocol';
import { newId, type Records } from '@cadre/store';
import { clip, headline } from '../base/text.ts';
import { post } from '../requests/mail.ts';
import { TaskGraph } from './graph.ts';

const MAX_RESULTS_CHARS = 60_000;

export type NewTask = Pick<Task, 'title' | 'brief'> & Partial<Task>;

export function newTask(assigner: Conversation, requestId: string, fields: NewTask): Task {
  const id = newId();
  return {
    id,
    label: id,
    project: assigner.project,
    requestId,
    assignerId: assigner.id,
    teamId: null,
    phase: 0,
    agentId: null,
    member: null,
    dependsOn: [],
    status: 'pending',
    blocked: null,
    isInterrupted: false,
    conversationId: null,
    result: null,
    createdAt: Date.now(),
    ...fields,
    title: headline(fields.title),
  };
}

/** These tasks, with the ones outside them on which they depend. */
export async function graphOf(records: Records, tasks: Task[]): Promise<TaskGraph> {
  const known = new Set(tasks.map(({ id }) => id));
  const outside = tasks.flatMap(({ dependsOn }) => dependsOn).filter((id) => !known.has(id));
  return new TaskGraph(outside.length > 0 ? [...tasks, ...(await records.tasks.all({ id: outside }))] : tasks);
}

/** Whether a member would be handed a task if it completed its present one now. */
export async function hasNextTask(records: Records, conversationId: string): Promise<boolean> {
  const { teamId, name } = await records.members.get(conversationId);
  const { phase } = await records.teams.get(teamId);
  const tasks = (await records.tasks.all({ teamId })).map((task): Task => {
    const isMine = task.conversationId === conversationId && task.status === 'in_progress';
    return isMine ? { ...task, status: 'completed' } : task;
  });
  const graph = await graphOf(records, tasks);
  return tasks.some((task) => task.phase <= phase && (task.member ?? name) === name && graph.isReady(task));
}

export function describeResults(tasks: Task[]): string {
  const share = Math.max(300, MAX_RESULTS_CHARS / tasks.length);
  return tasks
    .map(({ label, title, status, result }) => `## ${label}: ${title} (${status})\n${clip(result ?? '', share)}`.trim())
    .join('\n\n');
}

/** Starts a task in a conversation, with the results of its dependencies in the brief. */
export async function handOver(
  tx: Records,
  task: Task,
  graph: TaskGraph,
  worker: Pick<Task, 'agentId' | 'member'> & { conversationId: string },
  context: Record<string, string> = {},
): Promise<void> {
  await tx.tasks.update(task.id, { ...worker, status: 'in_progress', blocked: null, result: null });
  const results = describeResults(graph.dependenciesOf(task));
  await post(
    tx,
    { conversationId: worker.conversationId, requestId: task.requestId },
    {
      source: 'task',
      text: `${task.title}\n\n${task.brief}`,
      context: { ...context, ...(results && { finished_before: results }) },
    },
  );
}

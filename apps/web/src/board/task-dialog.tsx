import type { Task } from '@cadre/protocol';
import type { ReactNode } from 'react';
import { useAction } from '../api/queries.ts';
import { useAgents, useNames } from '../api/workplace.ts';
import { Actions, Button, LinkButton } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Notice } from '../ui/feedback.tsx';
import { Form, Select } from '../ui/form.tsx';
import { Markdown } from '../ui/markdown.tsx';
import { AgentOptions } from '../ui/options.tsx';
import { StateBadge, StateIcon } from '../ui/status.tsx';
import { canAssign, canReopen, isOpen, stateOfTask } from './task-state.ts';

export function Dependencies({ task, tasks }: { task: Task; tasks: Task[] }): ReactNode {
  return tasks
    .filter(({ id }) => task.dependsOn.includes(id))
    .map((other) => (
      <span key={other.id} className="flex items-center gap-1.5 text-xs text-muted">
        <StateIcon state={stateOfTask(other)} />
        <span className="truncate">After {other.title}</span>
      </span>
    ));
}

export function TaskDialog({ task, tasks, onClose }: { task: Task; tasks: Task[]; onClose(): void }): ReactNode {
  const { id, project, agentId, conversationId } = task;
  const agents = useAgents(project);
  const nameOf = useNames(project);
  const { mutate } = useAction('PATCH /tasks/:id');
  const owner = task.member ?? (agentId && nameOf(agentId));
  return (
    <Dialog title={task.title} onClose={onClose}>
      <p className="flex items-center gap-2 text-muted">
        <StateBadge state={stateOfTask(task)} /> {owner ?? 'Unassigned'}
      </p>
      {stateOfTask(task) === 'blocked' && <Notice tone="warn">{task.blocked}</Notice>}
      <Markdown text={task.brief} />
      <Dependencies task={task} tasks={tasks} />
      {task.result && (
        <div className="rounded-lg border bg-panel p-3">
          <h3 className="mb-1 text-xs font-medium text-muted">Result</h3>
          <Markdown text={task.result} />
        </div>
      )}
      {canAssign(task) && (
        <Form onSubmit={(text) => mutate({ id, body: { agentId: text('agentId') } }, { onSuccess: onClose })}>
          <div className="grid grid-cols-[1fr_auto] items-end gap-2">
            <Select label="Agent" name="agentId" required defaultValue={agentId ?? ''}>
              <option value="">Choose one</option>
              <AgentOptions agents={agents} />
            </Select>
            <Button type="submit" look="primary">
              Assign
            </Button>
          </div>
        </Form>
      )}
      <Actions>
        {conversationId && <LinkButton href={`/c/${conversationId}`}>Open {owner ?? 'the conversation'}</LinkButton>}
        {canReopen(task) && <Button onClick={() => mutate({ id, body: { status: 'pending' } })}>Run again</Button>}
        {isOpen(task) && (
          <Button look="danger" onClick={() => mutate({ id, body: { status: 'cancelled' } }, { onSuccess: onClose })}>
            Cancel the task
          </Button>
        )}
      </Actions>
    </Dialog>
  );
}

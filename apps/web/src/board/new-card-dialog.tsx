import type { Task } from '@cadre/protocol';
import type { ReactNode } from 'react';
import { useAction } from '../api/queries.ts';
import { useAgents } from '../api/workplace.ts';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Form, Input, Select, TextArea } from '../ui/form.tsx';
import { AgentOptions } from '../ui/options.tsx';
import { DependencyPicker } from './dependency-picker.tsx';
import { isOpen } from './task-state.ts';

export function NewCardDialog({ cwd, tasks, onClose }: { cwd: string; tasks: Task[]; onClose(): void }): ReactNode {
  const agents = useAgents(cwd);
  const create = useAction('POST /tasks');
  const submit = (text: (name: string) => string, data: FormData): void => {
    const card = { title: text('title'), brief: text('brief') || text('title'), agentId: text('agentId') || undefined };
    create.mutate({ body: { cwd, ...card, dependsOn: data.getAll('dependsOn').map(String) } }, { onSuccess: onClose });
  };
  return (
    <Dialog title="New card" onClose={onClose}>
      <Form onSubmit={submit}>
        <Input label="Title" name="title" required maxLength={200} />
        <TextArea label="Brief" name="brief" rows={5} hint="The agent sees this and nothing of your chats." />
        <Select label="Agent" name="agentId" hint="It starts as soon as it has an agent and its dependencies are done.">
          <option value="">Nobody yet</option>
          <AgentOptions agents={agents} />
        </Select>
        <DependencyPicker tasks={tasks.filter(isOpen)} chosen={[]} />
        <Button type="submit" look="primary" isBusy={create.isPending}>
          Create
        </Button>
      </Form>
    </Dialog>
  );
}

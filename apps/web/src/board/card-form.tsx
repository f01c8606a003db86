import type { Task } from '@cadre/protocol';
import type { ReactNode } from 'react';
import { useAction } from '../api/queries.ts';
import { useAgents, useNames } from '../api/workplace.ts';
import { forgetKept } from '../lib/kept.ts';
import { isOpen } from '../team/states.ts';
import { Actions, Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Checkbox, Form, Input, Select, TextArea } from '../ui/form.tsx';
import { AgentOptions } from '../ui/options.tsx';
import { independentOf } from './dependencies.ts';
import { DependencyPicker } from './dependency-picker.tsx';
import { useRequeue } from './moves.ts';

type Entered = Pick<Task, 'title' | 'brief' | 'agentId' | 'dependsOn'>;

function entered(text: (name: string) => string, data: FormData): Entered {
  return {
    title: text('title'),
    brief: text('brief') || text('title'),
    agentId: text('agentId') || null,
    dependsOn: data.getAll('dependsOn').map(String),
  };
}

function Fields({ cwd, card, cards }: { cwd: string; card?: Task; cards: Task[] }): ReactNode {
  const agents = useAgents(cwd);
  const nameOf = useNames(cwd);
  const { title, brief, agentId, dependsOn = [] } = card ?? {};
  const isGone = agentId && !agents?.some(({ id, enabled }) => id === agentId && enabled);
  const earlier = (card ? independentOf(card.id, cards) : cards).filter(
    (other) => isOpen(other) || dependsOn.includes(other.id),
  );
  return (
    <>
      <Input label="Title" name="title" required pattern=".*\S.*" maxLength={200} autoFocus defaultValue={title} />
      <TextArea
        label="Brief"
        name="brief"
        rows={5}
        defaultValue={brief}
        hint="The agent sees this and nothing of your chats."
      />
      <Select
        label="Agent"
        name="agentId"
        defaultValue={agentId ?? ''}
        hint="It starts as soon as it has an agent and its dependencies are done."
      >
        <option value="">Nobody yet</option>
        {isGone && <option value={agentId}>{nameOf(agentId)} (not available)</option>}
        <AgentOptions agents={agents} />
      </Select>
      <DependencyPicker tasks={earlier} chosen={dependsOn} />
    </>
  );
}

export function NewCardDialog({ cwd, cards, onClose }: { cwd: string; cards: Task[]; onClose(): void }): ReactNode {
  const create = useAction('POST /tasks');
  const submit = (text: (name: string) => string, data: FormData, forget: () => void): void => {
    const { agentId, ...card } = entered(text, data);
    const onSuccess = (): void => {
      forget();
      onClose();
    };
    create.mutate({ body: { cwd, ...card, agentId: agentId ?? undefined } }, { onSuccess });
  };
  return (
    <Dialog title="New card" onClose={onClose}>
      <Form keptAs={`new card ${cwd}`} onSubmit={submit}>
        <Fields cwd={cwd} cards={cards} />
        <Button type="submit" look="primary" isBusy={create.isPending}>
          Create
        </Button>
      </Form>
    </Dialog>
  );
}

export function CardEditor({ card, cards, onDone }: { card: Task; cards: Task[]; onDone(): void }): ReactNode {
  const patch = useAction('PATCH /tasks/:id');
  const requeue = useRequeue();
  const key = `card ${card.id}`;
  const finish = (): void => {
    forgetKept(key);
    onDone();
  };
  const submit = (text: (name: string) => string, data: FormData): void => {
    const { agentId, ...rest } = entered(text, data);
    const edits = agentId === card.agentId ? rest : { ...rest, agentId };
    if (isOpen(card) || data.has('runsAnew')) requeue.mutate({ card, edits }, { onSuccess: finish });
    else patch.mutate({ id: card.id, body: edits }, { onSuccess: finish });
  };
  return (
    <Form keptAs={key} onSubmit={submit}>
      <Fields cwd={card.project} card={card} cards={cards} />
      {!isOpen(card) && (
        <Checkbox name="runsAnew" defaultChecked={card.status !== 'completed'}>
          Run it anew
        </Checkbox>
      )}
      <Actions>
        <Button type="submit" look="primary" isBusy={patch.isPending || requeue.isPending}>
          {card.status === 'in_progress' ? 'Stop it, save and run anew' : 'Save'}
        </Button>
        <Button onClick={finish}>Discard edits</Button>
      </Actions>
    </Form>
  );
}

import type { Task } from '@cadre/protocol';
import type { ReactNode } from 'react';
import { useAction } from '../api/queries.ts';
import { useAgents, useNames } from '../api/workplace.ts';
import { forgetKept } from '../lib/kept.ts';
import { Actions, Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Checkbox, Form, Input, Select, TextArea } from '../ui/form.tsx';
import { AgentOptions } from '../ui/options.tsx';
import { independentOf } from '../work/dependencies.ts';
import { DependencyPicker } from '../work/dependency-picker.tsx';
import { isOpen } from '../work/states.ts';

type Entered = Pick<Task, 'title' | 'brief' | 'agentId' | 'dependsOn'>;

function entered(text: (name: string) => string, data: FormData): Entered {
  return {
    title: text('title'),
    brief: text('brief') || text('title'),
    agentId: text('agentId') || null,
    dependsOn: data.getAll('dependsOn').map(String),
  };
}

function Wording({ card }: { card?: Task }): ReactNode {
  return (
    <>
      <Input
        label="Title"
        name="title"
        required
        pattern=".*\S.*"
        maxLength={200}
        autoFocus
        defaultValue={card?.title}
      />
      <TextArea
        label="Brief"
        name="brief"
        rows={5}
        defaultValue={card?.brief}
        hint="The agent sees this and nothing of your chats."
      />
    </>
  );
}

/** Who does it and after what. For a team's task, its team decides that. */
function Placing({ cwd, card, cards }: { cwd: string; card?: Task; cards: Task[] }): ReactNode {
  const agents = useAgents(cwd);
  const nameOf = useNames(cwd);
  const { agentId, dependsOn = [] } = card ?? {};
  const isGone = agentId && !agents?.some(({ id, enabled }) => id === agentId && enabled);
  const earlier = (card ? independentOf(card.id, cards) : cards).filter(
    (other) => isOpen(other) || dependsOn.includes(other.id),
  );
  return (
    <>
      <Select
        label="Agent"
        name="agentId"
        defaultValue={agentId ?? ''}
        hint={
          card && card.status !== 'pending'
            ? 'Another agent begins it anew.'
            : 'It starts as soon as it has an agent and its dependencies are done.'
        }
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
  const keptAs = `new card ${cwd}`;
  const create = useAction('POST /tasks', [keptAs]);
  const submit = (text: (name: string) => string, data: FormData): void => {
    const { agentId, ...card } = entered(text, data);
    create.mutate({ body: { cwd, ...card, agentId: agentId ?? undefined } }, onClose);
  };
  return (
    <Dialog title="New card" onClose={onClose}>
      <Form keptAs={keptAs} onSubmit={submit}>
        <Wording />
        <Placing cwd={cwd} cards={cards} />
        <Button type="submit" look="primary" isBusy={create.isPending}>
          Create
        </Button>
      </Form>
    </Dialog>
  );
}

export function CardEditor({ card, cards, onDone }: { card: Task; cards: Task[]; onDone(): void }): ReactNode {
  const key = `card ${card.id}`;
  const patch = useAction('PATCH /tasks/:id', [key]);
  const discard = (): void => {
    forgetKept(key);
    onDone();
  };
  const submit = (text: (name: string) => string, data: FormData): void => {
    const { title, brief, ...placing } = entered(text, data);
    const status = data.has('runsAnew') ? 'pending' : undefined;
    patch.mutate({ id: card.id, body: { title, brief, status, ...(!card.teamId && placing) } }, onDone);
  };
  return (
    <Form keptAs={key} onSubmit={submit}>
      <Wording card={card} />
      {!card.teamId && <Placing cwd={card.project} card={card} cards={cards} />}
      {card.status !== 'pending' && (
        <Checkbox name="runsAnew" defaultChecked={card.status !== 'completed'}>
          {isOpen(card) ? 'Stop it, and run it anew' : 'Run it anew'}
        </Checkbox>
      )}
      <Actions>
        <Button type="submit" look="primary" isBusy={patch.isPending}>
          Save
        </Button>
        <Button onClick={discard}>Discard edits</Button>
      </Actions>
    </Form>
  );
}

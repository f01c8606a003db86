import type { ReactNode } from 'react';
import { useAction } from '../api/queries.ts';
import { useAgents } from '../api/workplace.ts';
import { ChangeCard } from '../changes/change-card.tsx';
import { Button } from '../ui/button.tsx';
import { Notice } from '../ui/feedback.tsx';
import { Form, Select } from '../ui/form.tsx';
import { HaltNotice } from '../ui/halt-notice.tsx';
import { AgentOptions } from '../ui/options.tsx';
import { WaitNotice } from '../ui/wait-notice.tsx';
import type { Card, Obstacle } from './standing.ts';

function Assign({ card: { id, project } }: { card: Card }): ReactNode {
  const agents = useAgents(project);
  const { mutate, isPending } = useAction('PATCH /tasks/:id');
  return (
    <Form onSubmit={(text) => mutate({ id, body: { agentId: text('agentId') } })}>
      <div className="grid grid-cols-[1fr_auto] items-end gap-2">
        <Select label="Agent" name="agentId" required>
          <option value="">Choose one</option>
          <AgentOptions agents={agents} />
        </Select>
        <Button type="submit" look="primary" isBusy={isPending}>
          Assign
        </Button>
      </div>
    </Form>
  );
}

function DropDependency({ card: { id, teamId, dependsOn }, other }: { card: Card; other: Card }): ReactNode {
  const { mutate, isPending } = useAction('PATCH /tasks/:id');
  if (teamId || !dependsOn.includes(other.id)) return null;
  const body = { dependsOn: dependsOn.filter((each) => each !== other.id) };
  return (
    <Button isBusy={isPending} onClick={() => mutate({ id, body })}>
      Do not wait for it
    </Button>
  );
}

interface WayOnProps {
  card: Card;
  obstacle: Obstacle;
  onOpen(other: Card): void;
}

/** Why a card does not move, with what moves it. */
export function WayOn({ card, obstacle, onOpen }: WayOnProps): ReactNode {
  switch (obstacle.kind) {
    case 'halt':
      return <HaltNotice halt={obstacle.halt} />;
    case 'held':
      return <ChangeCard change={obstacle.change} />;
    case 'wait':
      return <WaitNotice wait={obstacle.wait} />;
    case 'blocked':
      return <Notice tone="warn">{`${obstacle.why}\nWrite to ${card.member ?? 'its agent'}, and it goes on.`}</Notice>;
    case 'no-agent':
      return (
        <>
          <Notice tone="neutral">{obstacle.why}</Notice>
          <Assign card={card} />
        </>
      );
    case 'dependency': {
      const actions = (
        <>
          <Button onClick={() => onOpen(obstacle.other)}>Open that one</Button>
          <DropDependency card={card} other={obstacle.other} />
        </>
      );
      return (
        <Notice tone="warn" actions={actions}>
          {obstacle.why}
        </Notice>
      );
    }
  }
}

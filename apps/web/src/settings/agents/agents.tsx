import type { Agent, AgentTier } from '@cadre/protocol';
import { Pencil, Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useAction, useApi } from '../../api/queries.ts';
import { useCwd } from '../../api/workplace.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Loaded } from '../../ui/feedback.tsx';
import { Switch } from '../../ui/form.tsx';
import { Section } from '../../ui/page.tsx';
import { Badge } from '../../ui/status.tsx';
import { AgentForm, changedFields } from './agent-form.tsx';
import { AgentLine } from './agent-line.tsx';
import { NewAgent } from './new-agent.tsx';

const TIERS: [AgentTier, title: string, hint: string][] = [
  ['primary', 'Primary colleagues', 'The ones you write to every day.'],
  ['team', 'Team colleagues', 'You can write to them, and others hand work to them.'],
  ['specialist', 'Specialists', 'A pool that every colleague can delegate to.'],
];

function Row({ agent, cwd }: { agent: Agent; cwd: string | undefined }): ReactNode {
  const [isEditing, setEditing] = useState(false);
  const { mutate, isPending } = useAction('PUT /agents/:id');
  const { id, name, origin } = agent;
  const close = (): void => setEditing(false);
  return (
    <AgentLine agent={agent}>
      {origin === 'project' && <Badge>Project</Badge>}
      {origin === 'claude' && <Badge>Claude Code</Badge>}
      <IconButton label={`Edit ${name}`} icon={Pencil} onClick={() => setEditing(true)} />
      <Switch
        label={`Enable ${name}`}
        isOn={agent.enabled}
        onChange={(enabled) => mutate({ id, query: { cwd }, body: { enabled } })}
      />
      {isEditing && (
        <Dialog title={name} onClose={close}>
          <AgentForm
            agent={agent}
            isSaving={isPending}
            onSave={(fields) =>
              mutate({ id, query: { cwd }, body: changedFields(fields, agent) }, { onSuccess: close })
            }
          />
        </Dialog>
      )}
    </AgentLine>
  );
}

export function Agents(): ReactNode {
  const cwd = useCwd();
  const [isAdding, setAdding] = useState(false);
  const add = (
    <Button icon={Plus} onClick={() => setAdding(true)}>
      New agent
    </Button>
  );
  return (
    <Loaded query={useApi('GET /agents', { query: { cwd } })}>
      {({ agents, templates }) => (
        <>
          {TIERS.map(([tier, title, hint]) => (
            <Section key={tier} title={title} hint={hint} action={tier === 'primary' && add}>
              <ul className="card divide-y">
                {agents.map((agent) => agent.tier === tier && <Row key={agent.id} agent={agent} cwd={cwd} />)}
                {agents.every((agent) => agent.tier !== tier) && <li className="p-3 text-muted">None yet.</li>}
              </ul>
            </Section>
          ))}
          {isAdding && (
            <Dialog title="New agent" onClose={() => setAdding(false)}>
              <NewAgent agents={agents} templates={templates} onDone={() => setAdding(false)} />
            </Dialog>
          )}
        </>
      )}
    </Loaded>
  );
}

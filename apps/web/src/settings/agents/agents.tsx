import type { Agent, AgentTier } from '@cadre/protocol';
import { Pencil, Plus, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { call } from '../../api/client.ts';
import { useAction, useApi } from '../../api/queries.ts';
import { useCwd, useProject } from '../../api/workplace.ts';
import { forgetKept } from '../../lib/kept.ts';
import { Button, IconButton } from '../../ui/button.tsx';
import { Confirm, Dialog } from '../../ui/dialog.tsx';
import { Loaded, Notice } from '../../ui/feedback.tsx';
import { Section } from '../../ui/page.tsx';
import { SavedSwitch } from '../../ui/saved-switch.tsx';
import { Badge } from '../../ui/status.tsx';
import { AgentForm, changedFields } from './agent-form.tsx';
import { AgentLine } from './agent-line.tsx';
import { NewAgent } from './new-agent.tsx';

const TIERS: [AgentTier, title: string, hint: string][] = [
  ['primary', 'Primary colleagues', 'The ones you write to every day.'],
  ['team', 'Team colleagues', 'You can write to them, and others hand work to them.'],
  ['specialist', 'Specialists', 'A pool that every colleague can delegate to.'],
];

const DELETION: Record<Exclude<Agent['origin'], 'claude'>, (file: string) => string> = {
  shipped: () => 'It can be added again from its template.',
  home: (file) => `${file} is deleted, so it leaves every project.`,
  project: (file) => `${file} is deleted.`,
};

function Row({ agent, cwd }: { agent: Agent; cwd: string | undefined }): ReactNode {
  const [dialog, setDialog] = useState<'edit' | 'delete'>();
  const { id, name, origin, file } = agent;
  const keptAs = `agent ${origin === 'project' ? file : id}`;
  const save = useAction('PUT /agents/:id', [keptAs]);
  const remove = useAction('DELETE /agents/:id');
  const close = (): void => setDialog(undefined);
  const discard = (): void => {
    forgetKept(keptAs);
    close();
  };
  return (
    <AgentLine agent={agent}>
      {origin === 'project' && <Badge>Project</Badge>}
      {origin === 'claude' && <Badge>Claude Code</Badge>}
      <span className="flex">
        <IconButton label={`Edit ${name}`} icon={Pencil} onClick={() => setDialog('edit')} />
        {origin !== 'claude' && (
          <IconButton label={`Delete ${name}`} icon={Trash2} onClick={() => setDialog('delete')} />
        )}
      </span>
      <SavedSwitch
        label={`Enable ${name}`}
        isOn={agent.enabled}
        save={(enabled) => call('PUT /agents/:id', { id, query: { cwd }, body: { enabled } })}
      />
      {dialog === 'edit' && (
        <Dialog title={name} onClose={close}>
          {origin === 'claude' && (
            <Notice tone="neutral">{`It comes from ${file}, which Cadre never changes or deletes. Saving makes a copy.`}</Notice>
          )}
          <AgentForm
            agent={agent}
            keptAs={keptAs}
            isSaving={save.isPending}
            onCancel={discard}
            onSave={(fields) => save.mutate({ id, query: { cwd }, body: changedFields(fields, agent) }, close)}
          />
        </Dialog>
      )}
      {dialog === 'delete' && origin !== 'claude' && (
        <Confirm
          title={`Delete ${name}?`}
          verb="Delete"
          onClose={close}
          onConfirm={() => remove.mutate({ id, query: { cwd } })}
        >
          {DELETION[origin](file)} Its conversations can still be read.
        </Confirm>
      )}
    </AgentLine>
  );
}

export function Agents(): ReactNode {
  const inView = useCwd();
  // The tour has a cast of its own, which is not the user's to edit.
  const cwd = useProject(inView)?.isTour ? undefined : inView;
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

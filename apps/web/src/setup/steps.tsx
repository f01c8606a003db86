import type { Agent } from '@cadre/protocol';
import { Play } from 'lucide-react';
import type { ReactNode } from 'react';
import { useSearchParams } from 'wouter';
import { navigate } from 'wouter/use-browser-location';
import { call } from '../api/client.ts';
import { useAction, useApi, useTask } from '../api/queries.ts';
import { useAgents, useColleagues } from '../api/workplace.ts';
import { FolderForm } from '../navigation/folder-dialog.tsx';
import { useOpenChat } from '../navigation/navigation.ts';
import { AgentLine } from '../settings/agents/agent-line.tsx';
import { ProjectSettings } from '../settings/project/project.tsx';
import { Providers } from '../settings/providers/providers.tsx';
import { Actions, Button } from '../ui/button.tsx';
import { Loaded, Notice } from '../ui/feedback.tsx';
import { Form, Input } from '../ui/form.tsx';
import { SavedSwitch } from '../ui/saved-switch.tsx';

const KEPT_NAMES = 'names';

export interface StepProps {
  onNext(): void;
}

function Continue(props: Parameters<typeof Button>[0]): ReactNode {
  return (
    <Button look="primary" {...props}>
      Continue
    </Button>
  );
}

export function ProviderStep({ onNext }: StepProps): ReactNode {
  const model = useApi('GET /providers', {}).data?.defaultModel;
  const tour = useAction('POST /tour');
  const start = (
    <Button icon={Play} isBusy={tour.isPending} onClick={() => tour.mutate({}, ({ id }) => navigate(`/c/${id}`))}>
      Take the tour
    </Button>
  );
  return (
    <>
      {model === null && (
        <Notice tone="accent" actions={start}>
          No key at hand? Watch a scripted run on a sample repository: two writers, a failed gate, the repair and the
          landing.
        </Notice>
      )}
      <Providers />
      <Continue disabled={!model} onClick={onNext} />
    </>
  );
}

export function NamesStep({ onNext }: StepProps): ReactNode {
  const primaries = useAgents(undefined)?.filter(({ tier }) => tier === 'primary') ?? [];
  const rename = useTask(
    async (text: (name: string) => string) => {
      for (const { id, name } of primaries) {
        if (text(id) !== name) await call('PUT /agents/:id', { id, query: {}, body: { name: text(id) } });
      }
    },
    [KEPT_NAMES],
  );
  return (
    <Form keptAs={KEPT_NAMES} onSubmit={(text) => rename.mutate(text, onNext)}>
      {primaries.map(({ id, name, role }) => (
        <Input key={id} name={id} label={name} hint={role} required defaultValue={name} />
      ))}
      <Continue type="submit" isBusy={rename.isPending} />
    </Form>
  );
}

async function setOnTeam(id: string, enabled: boolean): Promise<void> {
  // The list on the screen may not yet show what the save before this one has hired.
  const { agents } = await call('GET /agents', { query: {} });
  const isHired = agents.some((agent) => agent.id === id);
  await call('PUT /agents/:id', { id, query: {}, body: isHired ? { enabled } : { enabled, template: id } });
}

export function TeamStep({ onNext }: StepProps): ReactNode {
  const line = (template: Agent, hired: Agent | undefined): ReactNode => (
    <AgentLine key={template.id} agent={hired ?? template}>
      <SavedSwitch label={template.name} isOn={!!hired?.enabled} save={(enabled) => setOnTeam(template.id, enabled)} />
    </AgentLine>
  );
  return (
    <>
      <Loaded query={useApi('GET /agents', { query: {} })}>
        {({ agents, templates }) => (
          <ul className="card divide-y">
            {templates.map(
              (template) =>
                template.tier !== 'primary' &&
                line(
                  template,
                  agents.find(({ id }) => id === template.id),
                ),
            )}
          </ul>
        )}
      </Loaded>
      <Continue onClick={onNext} />
    </>
  );
}

export function ProjectStep(): ReactNode {
  const [search, setSearch] = useSearchParams();
  const cwd = search.get('cwd') ?? undefined;
  const setCwd = (chosen?: string): void => setSearch({ step: 'project', ...(chosen && { cwd: chosen }) });
  const colleagues = useColleagues(cwd).filter(({ tier }) => tier === 'primary');
  const openChat = useOpenChat();
  if (!cwd) return <FolderForm onOpen={setCwd} />;
  return (
    <>
      <ProjectSettings key={cwd} cwd={cwd} />
      <Actions>
        {colleagues.map(({ id, name }) => (
          <Button key={id} look="primary" onClick={() => openChat(id, 'home')}>
            Write to {name}
          </Button>
        ))}
        <Button onClick={() => setCwd()}>Another folder</Button>
      </Actions>
    </>
  );
}

import type { Agent } from '@cadre/protocol';
import { FolderOpen } from 'lucide-react';
import type { ReactNode } from 'react';
import { Redirect } from 'wouter';
import { useApi } from '../api/queries.ts';
import { useColleagues, useCwd } from '../api/workplace.ts';
import { ProjectNotices } from '../chat/project-notices.tsx';
import { folderName } from '../lib/format.ts';
import { pickProject, useOpenChat } from '../navigation/navigation.ts';
import { ProviderTroubles } from '../settings/providers/troubles.tsx';
import { Avatar } from '../ui/avatar.tsx';
import { Button, LinkButton } from '../ui/button.tsx';
import { Loaded, Notice } from '../ui/feedback.tsx';
import { Body, Header, Section } from '../ui/page.tsx';
import { TaskComposer } from './task-composer.tsx';
import { Branches, NeedsYou, Running } from './work.tsx';

function Colleagues({ cwd, colleagues }: { cwd: string | undefined; colleagues: Agent[] }): ReactNode {
  const openChat = useOpenChat();
  return (
    <Section title={cwd ? `Colleagues in ${folderName(cwd)}` : 'Colleagues'}>
      <div className="grid gap-2 sm:grid-cols-2">
        {colleagues.map(({ id, name, role }) => (
          <button
            key={id}
            type="button"
            onClick={() => openChat(id, 'home')}
            className="card flex min-w-0 items-center gap-3 px-3 py-2.5 text-left hover:bg-panel"
          >
            <Avatar name={name} isLarge />
            <span className="min-w-0">
              <span className="block truncate font-medium">{name}</span>
              <span className="line-clamp-2 text-xs wrap-anywhere text-muted">{role}</span>
            </span>
          </button>
        ))}
      </div>
    </Section>
  );
}

export function HomeScreen(): ReactNode {
  const cwd = useCwd();
  const providers = useApi('GET /providers', {});
  const roster = useApi('GET /agents', { query: { cwd } });
  const colleagues = useColleagues(cwd);
  const [first, ...others] = colleagues;
  if (providers.data?.providers.length === 0) return <Redirect to="/setup" replace />;
  return (
    <>
      <Header title="Home">
        <Button look="quiet" icon={FolderOpen} onClick={pickProject}>
          Open a project
        </Button>
      </Header>
      <Body>
        <div className="space-y-3 md:pt-6">
          <Loaded query={roster}>
            {() =>
              first ? (
                <TaskComposer cwd={cwd} colleagues={[first, ...others]} />
              ) : (
                <Notice tone="warn" actions={<LinkButton href="/settings/agents">Open agents</LinkButton>}>
                  No colleague is switched on, so there is nobody to give a task to.
                </Notice>
              )
            }
          </Loaded>
          {providers.data && <ProviderTroubles known={providers.data} />}
          {cwd && <ProjectNotices cwd={cwd} />}
        </div>
        <NeedsYou />
        <Running />
        <Branches />
        {first && <Colleagues cwd={cwd} colleagues={colleagues} />}
      </Body>
    </>
  );
}

import { FolderOpen } from 'lucide-react';
import type { ReactNode } from 'react';
import { Redirect } from 'wouter';
import { useApi } from '../api/queries.ts';
import { useColleagues, useCwd } from '../api/workplace.ts';
import { folderName } from '../lib/format.ts';
import { pickProject, useOpenChat } from '../navigation/navigation.ts';
import { ProviderTroubles } from '../settings/providers/troubles.tsx';
import { Avatar } from '../ui/avatar.tsx';
import { Button } from '../ui/button.tsx';
import { Loaded } from '../ui/feedback.tsx';
import { Body, Header } from '../ui/page.tsx';

function Colleagues({ cwd }: { cwd: string | undefined }): ReactNode {
  const openChat = useOpenChat();
  return (
    <div className="grid gap-3 sm:grid-cols-2">
      {useColleagues(cwd).map(({ id, name, role }) => (
        <button
          key={id}
          type="button"
          onClick={() => openChat(id, 'home')}
          className="card flex gap-3 p-4 text-left hover:bg-wash"
        >
          <Avatar name={name} isLarge />
          <span className="min-w-0 wrap-break-word">
            <span className="block text-base font-medium">{name}</span>
            <span className="text-muted">{role}</span>
          </span>
        </button>
      ))}
    </div>
  );
}

export function HomeScreen(): ReactNode {
  const cwd = useCwd();
  const providers = useApi('GET /providers', {});
  const roster = useApi('GET /agents', { query: { cwd } });
  if (providers.data?.providers.length === 0) return <Redirect to="/setup" replace />;
  return (
    <>
      <Header title={cwd ? folderName(cwd) : 'Cadre'} />
      <Body>
        <div className="space-y-2 md:pt-12">
          <h2 className="text-2xl font-semibold tracking-tight">Who do you want to work with?</h2>
          <p className="text-base text-muted">
            A colleague does the work or splits it among specialists. It lands in your checkout once it passes your
            checks.
          </p>
        </div>
        {providers.data && <ProviderTroubles known={providers.data} />}
        <Loaded query={providers}>{() => <Loaded query={roster}>{() => <Colleagues cwd={cwd} />}</Loaded>}</Loaded>
        <Button icon={FolderOpen} onClick={pickProject}>
          {cwd ? 'Open another project' : 'Open a project'}
        </Button>
      </Body>
    </>
  );
}

import { Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { call } from '../../api/client.ts';
import { queryClient, useApi, useTask } from '../../api/queries.ts';
import { Button } from '../../ui/button.tsx';
import { Loaded } from '../../ui/feedback.tsx';
import { Section } from '../../ui/page.tsx';
import { ServerCard } from './server-card.tsx';
import { ServerDialog } from './server-dialog.tsx';
import { useReturnFromSignIn } from './sign-in.tsx';

// No event tells that a server has started or ended.
queryClient.setQueryDefaults(['GET /mcp-servers'], { refetchInterval: 1500, staleTime: 0 });

export function McpServers({ cwd }: { cwd: string | undefined }): ReactNode {
  const [isAdding, setAdding] = useState(false);
  // Its card tells how that went, also when it needs trust.
  const tryOut = useTask((id: string) =>
    call('POST /mcp-servers/:id/reconnect', { id, query: { cwd } }).catch(() => {}),
  );
  useReturnFromSignIn();
  const add = (
    <Button icon={Plus} onClick={() => setAdding(true)}>
      Add a server
    </Button>
  );
  return (
    <Section title="MCP servers" hint="More tools for your agents. Each starts when it is first needed." action={add}>
      <Loaded query={useApi('GET /mcp-servers', { query: { cwd } })}>
        {({ servers }) => (
          <div className="space-y-3">
            {servers.map((server) => (
              <ServerCard key={server.name} server={server} cwd={cwd} onSaved={tryOut.mutate} />
            ))}
            {servers.length === 0 && <p className="card p-3 text-muted">None yet.</p>}
          </div>
        )}
      </Loaded>
      {isAdding && <ServerDialog onSaved={tryOut.mutate} onClose={() => setAdding(false)} />}
    </Section>
  );
}

import { MCP_STATE_NAMES, type McpServerSummary, type McpState } from '@cadre/protocol';
import { Pencil, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useAction } from '../../api/queries.ts';
import { plural } from '../../lib/format.ts';
import { inScreenWords } from '../../lib/wording.ts';
import { Actions, Button, IconButton, LinkButton } from '../../ui/button.tsx';
import { Confirm } from '../../ui/dialog.tsx';
import { Disclosure } from '../../ui/disclosure.tsx';
import { Badge, type Tone } from '../../ui/status.tsx';
import { ServerDialog } from './server-dialog.tsx';
import { SignInButton } from './sign-in.tsx';

const TONES: Record<McpState, Tone> = {
  'not-started': 'neutral',
  starting: 'accent',
  ready: 'good',
  'needs-sign-in': 'warn',
  'needs-trust': 'warn',
  failed: 'bad',
};

function Tools({ tools }: Pick<McpServerSummary, 'tools'>): ReactNode {
  if (tools.length === 0) return <p className="text-muted">It has no tools.</p>;
  return (
    <Disclosure summary={plural(tools.length, 'tool')}>
      <ul className="space-y-2 pt-1 pl-5.5">
        {tools.map(({ name, description, isReadOnly }) => (
          <li key={name} className="wrap-anywhere">
            <code>{name}</code> {isReadOnly && <Badge>Only reads</Badge>}
            <p className="line-clamp-3 text-xs text-muted">{description}</p>
          </li>
        ))}
      </ul>
    </Disclosure>
  );
}

interface Props {
  server: McpServerSummary;
  cwd: string | undefined;
  onSaved(name: string): void;
}

export function ServerCard({ server, cwd, onSaved }: Props): ReactNode {
  const { name, file, target, state, problem, tools, isEditable, isSignedIn } = server;
  const [dialog, setDialog] = useState<'edit' | 'remove'>();
  const close = (): void => setDialog(undefined);
  const here = { id: name, query: { cwd } };
  const reconnect = useAction('POST /mcp-servers/:id/reconnect');
  const signOut = useAction('DELETE /mcp-servers/:id/sign-in');
  const remove = useAction('DELETE /mcp-servers/:id');
  return (
    <section aria-label={name} className="card space-y-2 p-3">
      <div className="flex flex-wrap items-center gap-2">
        <h3 className="font-medium wrap-anywhere">{name}</h3>
        <span role="status" className="mr-auto flex">
          <Badge tone={TONES[state]}>{MCP_STATE_NAMES[state]}</Badge>
        </span>
        <Actions>
          {state === 'needs-sign-in' && <SignInButton name={name} cwd={cwd} />}
          {isSignedIn && (
            <Button isBusy={signOut.isPending} onClick={() => signOut.mutate(here)}>
              Sign out
            </Button>
          )}
          {state === 'needs-trust' ? (
            <LinkButton href="/settings/project">Review the project</LinkButton>
          ) : (
            <Button isBusy={reconnect.isPending} onClick={() => reconnect.mutate(here)}>
              {state === 'not-started' ? 'Connect' : 'Reconnect'}
            </Button>
          )}
          {isEditable && <IconButton label={`Edit ${name}`} icon={Pencil} onClick={() => setDialog('edit')} />}
          {isEditable && <IconButton label={`Remove ${name}`} icon={Trash2} onClick={() => setDialog('remove')} />}
        </Actions>
      </div>
      <div className="text-xs wrap-anywhere text-muted">
        <p className="line-clamp-3 font-mono">{target.join(' ')}</p>
        <p>
          From {file}
          {!isEditable && '. Edit it there.'}
        </p>
      </div>
      {problem && <p className="whitespace-pre-wrap wrap-anywhere">{inScreenWords(problem)}</p>}
      {state === 'ready' && <Tools tools={tools} />}
      {dialog === 'edit' && <ServerDialog server={server} onSaved={onSaved} onClose={close} />}
      {dialog === 'remove' && (
        <Confirm title={`Remove ${name}?`} verb="Remove" onClose={close} onConfirm={() => remove.mutate({ id: name })}>
          It goes from all your projects, with its secrets and its sign-in.
        </Confirm>
      )}
    </section>
  );
}

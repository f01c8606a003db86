import { type McpServerEdit, type McpServerSummary, mcpSecretsIn } from '@cadre/protocol';
import { type ReactNode, useState } from 'react';
import { call } from '../../api/client.ts';
import { useTask } from '../../api/queries.ts';
import { useKept } from '../../lib/kept.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { Checkbox, Columns, Form, Input, Select, TextArea } from '../../ui/form.tsx';

type Kind = McpServerEdit['type'];
type Text = (name: string) => string;

const KINDS: Record<Kind, string> = {
  http: 'An address',
  stdio: 'A program on this machine',
  sse: 'An address, with the older SSE',
};

const linesOf = (text: string): string[] => text.split('\n').flatMap((line) => line.trim() || []);

/** Arguments that were left alone stay exact: one may be empty, or have several lines. */
function argumentsOf(typed: string, server: McpServerSummary | undefined): string[] {
  const before = server?.target.slice(1) ?? [];
  return linesOf(typed).join('\n') === linesOf(before.join('\n')).join('\n') ? before : linesOf(typed);
}

function editOf(
  type: Kind,
  text: Text,
  data: FormData,
  typedSecrets: string,
  before?: McpServerSummary,
): McpServerEdit {
  const dropped = Object.fromEntries(data.getAll('drops').map((name) => [String(name), null]));
  const secrets = { ...dropped, ...mcpSecretsIn(linesOf(typedSecrets), type) };
  if (type === 'stdio') return { type, secrets, target: [text('command'), ...argumentsOf(text('args'), before)] };
  const clientId = text('clientId') || null;
  const clientSecret = clientId ? text('clientSecret') || undefined : null;
  const oauth = { clientId, clientSecret, callbackPort: Number(text('callbackPort')) || null };
  return { type, secrets, target: [text('url')], oauth };
}

function ProgramFields({ server }: { server?: McpServerSummary }): ReactNode {
  const [command, ...args] = server?.target ?? [];
  return (
    <>
      <Input
        label="Program"
        name="command"
        required
        spellCheck={false}
        defaultValue={command}
        hint="Such as npx. It runs in the project’s folder, outside the sandbox."
      />
      <TextArea
        label="Arguments"
        name="args"
        spellCheck={false}
        defaultValue={args.join('\n')}
        hint="One to a line, without quotes."
      />
    </>
  );
}

function ClientFields({ server }: { server?: McpServerSummary }): ReactNode {
  const { clientId, callbackPort } = server?.oauth ?? {};
  return (
    <details open={clientId !== undefined} className="space-y-4">
      <summary className="text-muted">If its sign-in needs a client that you registered</summary>
      <Columns>
        <Input label="Client ID" name="clientId" spellCheck={false} defaultValue={clientId} />
        <Input
          label="Client secret"
          name="clientSecret"
          type="password"
          hint={clientId && 'Empty keeps the present one.'}
        />
      </Columns>
      <Input
        label="Callback port"
        name="callbackPort"
        type="number"
        min={1}
        max={65_535}
        defaultValue={callbackPort}
        hint="Register http://localhost:PORT/callback as its redirect address."
      />
    </details>
  );
}

interface Props {
  server?: McpServerSummary;
  onSaved(name: string): void;
  onClose(): void;
}

export function ServerDialog({ server, onSaved, onClose }: Props): ReactNode {
  const keptAs = `mcp server ${server?.name ?? ''}`;
  const [kind, setKind] = useKept<Kind>(`kind of ${keptAs}`, server?.type ?? 'http');
  // Held here, since the form would keep them in the browser's storage.
  const [secrets, setSecrets] = useState('');
  const isProgram = kind === 'stdio';
  const before = isProgram === (server?.type === 'stdio') ? server : undefined;
  const save = useTask(
    async ({ text, data }: { text: Text; data: FormData }) => {
      const [body, name] = [editOf(kind, text, data, secrets, before), server?.name ?? text('name')];
      await (server
        ? call('PUT /mcp-servers/:id', { id: name, body })
        : call('POST /mcp-servers', { body: { ...body, name } }));
      onSaved(name);
    },
    [keptAs, `kind of ${keptAs}`],
  );
  return (
    <Dialog title={server ? `Edit ${server.name}` : 'Add an MCP server'} onClose={onClose}>
      <Form keptAs={keptAs} onSubmit={(text, data) => save.mutate({ text, data }, onClose)}>
        <Columns>
          {!server && <Input label="Name" name="name" required spellCheck={false} />}
          <Select label="Kind" value={kind} onChange={({ target }) => setKind(target.value as Kind)}>
            {Object.entries(KINDS).map(([type, label]) => (
              <option key={type} value={type}>
                {label}
              </option>
            ))}
          </Select>
        </Columns>
        {isProgram ? (
          <ProgramFields server={before} />
        ) : (
          <Input
            label="Address"
            name="url"
            required
            spellCheck={false}
            defaultValue={before?.target[0]}
            hint={before ? 'Another host needs its headers and sign-in anew.' : 'Such as https://mcp.example.com/mcp'}
          />
        )}
        <TextArea
          label={isProgram ? 'Variables' : 'Headers'}
          rows={2}
          spellCheck={false}
          autoComplete="off"
          placeholder={isProgram ? 'NAME=value' : 'Name: value'}
          value={secrets}
          onChange={({ target }) => setSecrets(target.value)}
          hint="Optional, one to a line. Each replaces the one of its name, and its value is never shown again."
        />
        {before?.secretNames.map((name) => (
          <Checkbox key={name} name="drops" value={name} defaultChecked={false}>
            Remove {name}
          </Checkbox>
        ))}
        {!isProgram && <ClientFields server={before} />}
        <Button type="submit" look="primary" isBusy={save.isPending}>
          Save
        </Button>
      </Form>
    </Dialog>
  );
}

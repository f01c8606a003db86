import type { ForgeEdit, ForgeSummary } from '@cadre/protocol';
import { Pencil, Plus, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { call } from '../api/client.ts';
import { useAction, useApi, useTask } from '../api/queries.ts';
import { dotted } from '../lib/format.ts';
import { freeId } from '../lib/lists.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { Confirm, Dialog } from '../ui/dialog.tsx';
import { Loaded } from '../ui/feedback.tsx';
import { Checkbox, Columns, Form, Input, Select } from '../ui/form.tsx';
import { Section } from '../ui/page.tsx';
import { Badge } from '../ui/status.tsx';

const TYPES: Record<ForgeSummary['type'], string> = { gitea: 'Gitea or Forgejo', github: 'GitHub' };

/** Only what was changed is written. */
function editOf(text: (name: string) => string, before: ForgeSummary | undefined): ForgeEdit {
  const [type, url, pollSeconds] = [text('type') as ForgeSummary['type'], text('url'), Number(text('pollSeconds'))];
  return {
    ...(type !== before?.type && { type }),
    ...(url !== before?.url && { url }),
    ...(pollSeconds !== (before?.pollSeconds ?? 0) && { pollSeconds: pollSeconds || null }),
    token: text('token') || (text('dropsToken') ? null : undefined),
  };
}

async function saveForge(body: ForgeEdit, id: string | undefined): Promise<void> {
  if (id) return void (await call('PUT /forges/:id', { id, body }));
  const address = URL.parse(body.url ?? '');
  if (!address?.protocol.startsWith('http')) throw new Error('The address must begin with https:// or http://.');
  const { forges } = await call('GET /forges', {});
  await call('PUT /forges/:id', { id: freeId(address.hostname, forges), body });
}

function ForgeDialog({ forge, onClose }: { forge?: ForgeSummary; onClose(): void }): ReactNode {
  const keptAs = `forge ${forge?.id ?? ''}`;
  const save = useTask((edit: ForgeEdit) => saveForge(edit, forge?.id), [keptAs]);
  const tokenHint = forge?.hasToken
    ? 'Leave it empty to keep the present one, unless the address moves to another host.'
    : 'It must be able to write pull requests and issues. It is stored where only you can read it, and never shown again.';
  return (
    <Dialog title={forge ? 'Edit a forge' : 'Add a forge'} onClose={onClose}>
      <Form keptAs={keptAs} onSubmit={(text) => save.mutate(editOf(text, forge), onClose)}>
        <Input
          label="Address"
          name="url"
          required
          spellCheck={false}
          defaultValue={forge?.url}
          hint="Its front page, such as https://git.example.com"
        />
        <Columns>
          <Select label="Kind" name="type" defaultValue={forge?.type ?? 'gitea'}>
            {Object.entries(TYPES).map(([type, name]) => (
              <option key={type} value={type}>
                {name}
              </option>
            ))}
          </Select>
          <Input
            label="Seconds between looks"
            name="pollSeconds"
            type="number"
            min={1}
            placeholder="60"
            defaultValue={forge?.pollSeconds}
          />
        </Columns>
        <Input label="Token" name="token" type="password" hint={tokenHint} />
        {forge?.hasToken && (
          <Checkbox name="dropsToken" value="yes" defaultChecked={false}>
            Remove the present token
          </Checkbox>
        )}
        <Button type="submit" look="primary" isBusy={save.isPending}>
          Save
        </Button>
      </Form>
    </Dialog>
  );
}

function Row({ forge }: { forge: ForgeSummary }): ReactNode {
  const { id, type, url, pollSeconds, hasToken, isUsable } = forge;
  const [dialog, setDialog] = useState<'edit' | 'remove'>();
  const close = (): void => setDialog(undefined);
  const remove = useAction('DELETE /forges/:id');
  return (
    <li className="flex items-center gap-1 py-2 pr-1.5 pl-3">
      <div className="min-w-0 flex-1">
        <p className="font-medium wrap-anywhere">{url}</p>
        <p className="text-xs text-muted">{dotted(TYPES[type], `Looked at every ${pollSeconds} s`)}</p>
      </div>
      {!hasToken && <Badge tone="warn">{isUsable ? 'No token' : 'No address'}</Badge>}
      <IconButton label={`Edit ${url}`} icon={Pencil} onClick={() => setDialog('edit')} />
      <IconButton label={`Remove ${url}`} icon={Trash2} onClick={() => setDialog('remove')} />
      {dialog === 'edit' && <ForgeDialog forge={forge} onClose={close} />}
      {dialog === 'remove' && (
        <Confirm title={`Remove ${url}?`} verb="Remove" onClose={close} onConfirm={() => remove.mutate({ id })}>
          Its stored token is deleted. Its pull requests stay open.
        </Confirm>
      )}
    </li>
  );
}

export function Forges(): ReactNode {
  const [isAdding, setAdding] = useState(false);
  const add = (
    <Button icon={Plus} onClick={() => setAdding(true)}>
      Add a forge
    </Button>
  );
  return (
    <Section title="Forges" hint="Where Cadre opens pull requests and keeps them green." action={add}>
      <Loaded query={useApi('GET /forges', {})}>
        {({ forges }) => (
          <ul className="card divide-y">
            {forges.map((forge) => (
              <Row key={forge.id} forge={forge} />
            ))}
            {forges.length === 0 && <li className="p-3 text-muted">None yet.</li>}
          </ul>
        )}
      </Loaded>
      <p className="text-muted">
        github.com needs no entry if GH_TOKEN or GITHUB_TOKEN is set, or you are signed in with gh. A token goes to its
        own host only. Pushes use your own git.
      </p>
      {isAdding && <ForgeDialog onClose={() => setAdding(false)} />}
    </Section>
  );
}

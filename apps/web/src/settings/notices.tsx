import type { NoticeService } from '@cadre/protocol';
import { Plus, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { toast } from 'sonner';
import { call } from '../api/client.ts';
import { rereadRoute, useAction, useApi, useTask } from '../api/queries.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { Confirm, Dialog } from '../ui/dialog.tsx';
import { Loaded, Notice } from '../ui/feedback.tsx';
import { Form, Input, Select } from '../ui/form.tsx';
import { Section } from '../ui/page.tsx';

type Kind = NoticeService['type'];

const KINDS: Record<Kind, { name: string; address: string; takesToken?: boolean }> = {
  ntfy: {
    name: 'ntfy',
    address: 'The topic that your phone follows, such as https://ntfy.sh/ and a name that nobody could guess.',
    takesToken: true,
  },
  slack: { name: 'Slack', address: 'An incoming webhook, from the settings of a Slack app.' },
  discord: { name: 'Discord', address: 'A webhook, from a channel’s settings under Integrations.' },
  webhook: { name: 'Webhook', address: 'It is sent JSON with title, url and needsYou.', takesToken: true },
};

function AddDialog({ onClose }: { onClose(): void }): ReactNode {
  const [type, setType] = useState<Kind>('ntfy');
  const add = useAction('POST /notices/services');
  const submit = (text: (name: string) => string): void =>
    add.mutate({ body: { type, url: text('url'), token: text('token') } }, onClose);
  return (
    <Dialog title="Add a service" onClose={onClose}>
      <Form onSubmit={submit}>
        <Select label="Kind" value={type} onChange={({ target }) => setType(target.value as Kind)}>
          {Object.entries(KINDS).map(([kind, { name }]) => (
            <option key={kind} value={kind}>
              {name}
            </option>
          ))}
        </Select>
        <Input
          label="Address"
          name="url"
          required
          spellCheck={false}
          hint={`${KINDS[type].address} It is kept secret, and not shown again.`}
        />
        {KINDS[type].takesToken && (
          <Input label="Token" name="token" type="password" hint="Only if the service asks for one" />
        )}
        <Button type="submit" look="primary" isBusy={add.isPending}>
          Save
        </Button>
      </Form>
    </Dialog>
  );
}

function Row({ service: { id, type, host, problem } }: { service: NoticeService }): ReactNode {
  const [isRemoving, setRemoving] = useState(false);
  const test = useAction('POST /notices/services/:id/test');
  const remove = useAction('DELETE /notices/services/:id');
  const name = `${KINDS[type].name} at ${host}`;
  return (
    <li aria-label={name} className="space-y-2 py-2 pr-1.5 pl-3">
      <div className="flex items-center gap-1">
        <div className="min-w-0 flex-1">
          <p className="font-medium">{KINDS[type].name}</p>
          <p className="text-xs wrap-anywhere text-muted">{host}</p>
        </div>
        <Button isBusy={test.isPending} onClick={() => test.mutate({ id })}>
          Test
        </Button>
        <IconButton label={`Remove ${name}`} icon={Trash2} onClick={() => setRemoving(true)} />
      </div>
      {test.data ? (
        <Notice tone={test.data.ok ? 'good' : 'bad'}>{test.data.message}</Notice>
      ) : (
        problem && <Notice tone="warn">{problem}</Notice>
      )}
      {isRemoving && (
        <Confirm
          title={`Remove ${name}?`}
          verb="Remove"
          onClose={() => setRemoving(false)}
          onConfirm={() => remove.mutate({ id })}
        >
          Its address and token are deleted, and it gets no more notices.
        </Confirm>
      )}
    </li>
  );
}

async function savePublicUrl(publicUrl: string): Promise<void> {
  await call('PUT /notices/link', { body: { publicUrl } });
  // Or the field would show the old address for a moment.
  await rereadRoute('GET /notices');
  toast.success('Saved.');
}

function Links({ publicUrl }: { publicUrl: string | null }): ReactNode {
  const keptAs = 'public address';
  const save = useTask(savePublicUrl, [keptAs]);
  return (
    <Section title="Links" hint="A notice links to this app, unless it is about a pull request.">
      <Form keptAs={keptAs} onSubmit={(text) => save.mutate(text('publicUrl'))}>
        <Input
          label="Where your phone reaches Cadre"
          name="publicUrl"
          spellCheck={false}
          placeholder="https://cadre.example.com"
          defaultValue={publicUrl ?? ''}
          hint="If left empty, links lead to the address that Cadre listens on. Another name must also be given to cadre serve --allow-host."
        />
        <Button type="submit" isBusy={save.isPending}>
          Save the address
        </Button>
      </Form>
    </Section>
  );
}

export function Notices(): ReactNode {
  const [isAdding, setAdding] = useState(false);
  const add = (
    <Button icon={Plus} onClick={() => setAdding(true)}>
      Add a service
    </Button>
  );
  return (
    <Loaded query={useApi('GET /notices', {})}>
      {({ services, publicUrl }) => (
        <>
          <Section title="Notices" hint="To your phone, or your team’s chat." action={add}>
            <ul className="card divide-y">
              {services.map((service) => (
                <Row key={service.id} service={service} />
              ))}
              {services.length === 0 && <li className="p-3 text-muted">None yet.</li>}
            </ul>
            <p className="text-muted">
              One goes out when something needs you, when unattended or long work ends, and when a pull request opens.
              It holds a title and a link, never code or logs.
            </p>
            {isAdding && <AddDialog onClose={() => setAdding(false)} />}
          </Section>
          <Links publicUrl={publicUrl} />
        </>
      )}
    </Loaded>
  );
}

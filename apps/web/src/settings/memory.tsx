import type { Fact } from '@cadre/protocol';
import { Brain, Pencil, Plus, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Link } from 'wouter';
import { call } from '../api/client.ts';
import { useAction, useSearch, useTask } from '../api/queries.ts';
import { useCwd } from '../api/workplace.ts';
import { useDebounced } from '../lib/debounce.ts';
import { dotted, folderName, moment } from '../lib/format.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { Confirm, Dialog } from '../ui/dialog.tsx';
import { Empty, Loaded } from '../ui/feedback.tsx';
import { Form, TextArea } from '../ui/form.tsx';
import { Section } from '../ui/page.tsx';

const SOURCES: Record<Fact['source'], string> = {
  user: 'You said it',
  agent: 'An agent wrote it',
  import: 'You added it',
  brief: "A member's brief",
};

async function saveFact(text: string, id: string | undefined): Promise<unknown> {
  if (id) return call('PATCH /memories/:id', { id, body: { text } });
  const { imported } = await call('POST /memories', { body: { memories: [{ text }] } });
  if (imported === 0) throw new Error('It was not stored: it is known already, or looks like a secret.');
}

function FactDialog({ fact, onClose }: { fact?: Fact; onClose(): void }): ReactNode {
  const keptAs = `fact ${fact?.id ?? ''}`;
  const save = useTask((text: string) => saveFact(text, fact?.id), [keptAs]);
  return (
    <Dialog title={fact ? 'Edit a fact' : 'Add a fact'} onClose={onClose}>
      <Form keptAs={keptAs} onSubmit={(text) => save.mutate(text('text'), onClose)}>
        <TextArea label="Fact" name="text" required defaultValue={fact?.text} />
        <Button type="submit" look="primary" isBusy={save.isPending}>
          Save
        </Button>
      </Form>
    </Dialog>
  );
}

function Row({ fact }: { fact: Fact }): ReactNode {
  const { id, text, scope, project, source, conversationId, updatedAt } = fact;
  const [dialog, setDialog] = useState<'edit' | 'forget'>();
  const close = (): void => setDialog(undefined);
  const forget = useAction('DELETE /memories/:id');
  const subject = { user: 'you', project: folderName(project ?? 'a project'), world: 'the world' }[scope];
  return (
    <li className="flex items-start gap-1 py-2 pr-1.5 pl-3">
      <div className="min-w-0 flex-1 space-y-0.5 py-0.5">
        <p className="line-clamp-4 wrap-break-word">{text}</p>
        <p className="text-xs text-muted">
          {dotted(`About ${subject}`, SOURCES[source], moment(updatedAt))}
          {conversationId && (
            <Link href={`/c/${conversationId}`} className="link ml-2">
              Source
            </Link>
          )}
        </p>
      </div>
      <IconButton label="Edit" icon={Pencil} onClick={() => setDialog('edit')} />
      <IconButton label="Forget" icon={Trash2} onClick={() => setDialog('forget')} />
      {dialog === 'edit' && <FactDialog fact={fact} onClose={close} />}
      {dialog === 'forget' && (
        <Confirm title="Forget this for good?" verb="Forget" onClose={close} onConfirm={() => forget.mutate({ id })}>
          <p className="line-clamp-6 text-ink">{text}</p>
          <p>
            Agents no longer recall it or find it by search. A conversation that had it is told so with its next
            message.
          </p>
        </Confirm>
      )}
    </li>
  );
}

export function Memory(): ReactNode {
  const [search, setSearch] = useState('');
  const [isAdding, setAdding] = useState(false);
  const q = useDebounced(search.trim()) || undefined;
  const query = useSearch('GET /memories', { query: { cwd: useCwd(), q, limit: 100 } });
  const add = (
    <Button icon={Plus} onClick={() => setAdding(true)}>
      Add a fact
    </Button>
  );
  return (
    <Section
      title="Memory"
      hint="The latest facts that your colleagues know here. Search finds the rest, and members’ briefs."
      action={add}
    >
      <input
        type="search"
        aria-label="Search memory"
        placeholder="Search memory"
        maxLength={500}
        className="control"
        value={search}
        onChange={(event) => setSearch(event.target.value)}
      />
      <Loaded query={query}>
        {({ memories }) =>
          memories.length === 0 ? (
            <Empty icon={Brain} title={q ? 'Nothing matches' : 'Nothing is remembered yet'}>
              Facts about you and your projects are captured from what you write.
            </Empty>
          ) : (
            <ul className="card divide-y">
              {memories.map((fact) => (
                <Row key={fact.id} fact={fact} />
              ))}
            </ul>
          )
        }
      </Loaded>
      {isAdding && <FactDialog onClose={() => setAdding(false)} />}
    </Section>
  );
}

import type { GateCheck, Project } from '@cadre/protocol';
import { Pencil, Play, Plus, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { toast } from 'sonner';
import { call } from '../../api/client.ts';
import { rereadRoute, useTask } from '../../api/queries.ts';
import { dotted, plural } from '../../lib/format.ts';
import { Actions, Button, IconButton } from '../../ui/button.tsx';
import { Confirm, Dialog } from '../../ui/dialog.tsx';
import { Notice } from '../../ui/feedback.tsx';
import { Form, TextArea } from '../../ui/form.tsx';
import { Section } from '../../ui/page.tsx';
import { GateTrial } from './gate-trial.tsx';

async function showSavedGate({ gate, trust }: Project): Promise<void> {
  // The next edit, or the trust that this may ask for, must start from the new gate.
  await rereadRoute('GET /project');
  const outcome = gate.length > 0 ? `The gate has ${plural(gate.length, 'check')}.` : 'There is no gate now.';
  toast(trust.trusted ? outcome : `${outcome} Work waits until you trust this project.`);
}

function optionsOf({ name, line, paths, retries, sandbox, local }: GateCheck): string {
  return dotted(
    name !== line && name,
    paths && `Only after changes to ${paths.join(', ')}`,
    retries > 0 && `Up to ${retries + 1} tries`,
    !sandbox && 'Outside the sandbox',
    local && 'Never on a worker',
  );
}

function addChecks(cwd: string, commands: string[]): Promise<void> {
  return call('PUT /project/gate', { body: { cwd, commands } }).then(showSavedGate);
}

function editCheck(cwd: string, { id: checkId }: GateCheck, line: string | null): Promise<void> {
  return call('PATCH /project/gate', { body: { cwd, checkId, line } }).then(showSavedGate);
}

function CheckDialog({ cwd, check, onClose }: { cwd: string; check?: GateCheck; onClose(): void }): ReactNode {
  const keptAs = `check ${cwd} ${check?.id ?? ''}`;
  const save = useTask(
    async (line: string) => {
      if (line === '') throw new Error('A check needs a command.');
      if (line !== check?.line) await (check ? editCheck(cwd, check, line) : addChecks(cwd, [line]));
    },
    [keptAs],
  );
  return (
    <Dialog title={check ? 'Edit a check' : 'Add a check'} onClose={onClose}>
      <Form keptAs={keptAs} onSubmit={(text) => save.mutate(text('line'), onClose)}>
        <TextArea
          label="Command"
          name="line"
          required
          spellCheck={false}
          className="control font-mono text-xs"
          defaultValue={check?.line}
          hint={`It runs in a shell, and passes with exit code 0.${check ? ' Its other options stay as they are.' : ''}`}
        />
        <Button type="submit" look="primary" isBusy={save.isPending}>
          Save
        </Button>
      </Form>
    </Dialog>
  );
}

function Row({ cwd, check, isOnly }: { cwd: string; check: GateCheck; isOnly: boolean }): ReactNode {
  // A dialog stays with the check that it was opened for, whatever has come to this place since.
  const [edited, setEdited] = useState<GateCheck>();
  const [doomed, setDoomed] = useState<GateCheck>();
  const remove = useTask((which: GateCheck) => editCheck(cwd, which, null));
  return (
    <li className="flex items-center gap-1 py-1.5 pr-1.5 pl-3">
      <div className="min-w-0 flex-1 text-xs wrap-anywhere">
        <code className="whitespace-pre-wrap">{check.line}</code>
        <p className="text-muted">{optionsOf(check)}</p>
      </div>
      <IconButton label={`Edit ${check.name}`} icon={Pencil} onClick={() => setEdited(check)} />
      <IconButton label={`Remove ${check.name}`} icon={Trash2} onClick={() => setDoomed(check)} />
      {edited && <CheckDialog cwd={cwd} check={edited} onClose={() => setEdited(undefined)} />}
      {doomed && (
        <Confirm
          title="Remove this check?"
          verb="Remove"
          onClose={() => setDoomed(undefined)}
          onConfirm={() => remove.mutate(doomed)}
        >
          <code className="text-xs">{doomed.line}</code>
          {isOnly && <p>It is the only one, so work will land unchecked.</p>}
        </Confirm>
      )}
    </li>
  );
}

export function Gate({ project: { path: cwd, gate, suggestedGate } }: { project: Project }): ReactNode {
  const [isAdding, setAdding] = useState(false);
  const [isTrying, setTrying] = useState(false);
  const accept = useTask(() => addChecks(cwd, suggestedGate));
  const actions = (
    <Actions>
      {gate.length > 0 && (
        <Button icon={Play} onClick={() => setTrying(true)}>
          Try it
        </Button>
      )}
      <Button icon={Plus} onClick={() => setAdding(true)}>
        Add a check
      </Button>
    </Actions>
  );
  const use = (
    <Button look="primary" isBusy={accept.isPending} onClick={() => accept.mutate()}>
      Use as the gate
    </Button>
  );
  return (
    <Section title="Gate" hint="Work lands only after these checks pass on the merged tree." action={actions}>
      <ul className="card divide-y">
        {gate.map((check, place) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: a check's id changes when it is edited, and its button must keep the focus
          <Row key={place} cwd={cwd} check={check} isOnly={gate.length === 1} />
        ))}
        {gate.length === 0 && <li className="p-3 text-muted">There is no check, so work lands unchecked.</li>}
      </ul>
      {suggestedGate.length > 0 && (
        <Notice tone="accent" actions={use}>
          The project’s files suggest <code className="text-xs font-semibold">{suggestedGate.join(', ')}</code>.
        </Notice>
      )}
      {isTrying && <GateTrial cwd={cwd} onClose={() => setTrying(false)} />}
      {isAdding && <CheckDialog cwd={cwd} onClose={() => setAdding(false)} />}
    </Section>
  );
}

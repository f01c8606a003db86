import type { Project } from '@cadre/protocol';
import { Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { toast } from 'sonner';
import { useAction, useApi } from '../api/queries.ts';
import { TrustItems } from '../approvals/trust-items.tsx';
import { splitList } from '../lib/lists.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { Verbatim } from '../ui/code.tsx';
import { Loaded, Notice } from '../ui/feedback.tsx';
import { Form, TextArea } from '../ui/form.tsx';
import { Section } from '../ui/page.tsx';
import { Badge } from '../ui/status.tsx';

function Trust({ project: { path, trust } }: { project: Project }): ReactNode {
  const grant = useAction('POST /project/trust');
  if (trust.items.length === 0) return null;
  const action = trust.trusted ? (
    <Badge tone="good">Trusted</Badge>
  ) : (
    <Button
      look="primary"
      isBusy={grant.isPending}
      onClick={() => grant.mutate({ body: { cwd: path, fingerprint: trust.fingerprint } })}
    >
      Trust
    </Button>
  );
  return (
    <Section title="Trust" hint="What the project's own files would run. Any change to it asks again." action={action}>
      <TrustItems items={trust.items} />
    </Section>
  );
}

function Gate({ project: { path, gate, suggestedGate } }: { project: Project }): ReactNode {
  const save = useAction('PUT /project/gate');
  const submit = (text: (name: string) => string): void =>
    save.mutate(
      { body: { cwd: path, commands: splitList(text('commands'), '\n') } },
      { onSuccess: () => toast('Gate saved') },
    );
  return (
    <Section title="Gate" hint="Work lands only after these commands pass on the merged tree.">
      {gate.length > 0 && <Verbatim>{gate.join('\n')}</Verbatim>}
      <Form key={gate.join()} onSubmit={submit}>
        <TextArea
          label={gate.length > 0 ? 'Replace it with' : 'Commands'}
          name="commands"
          required
          spellCheck={false}
          className="control font-mono text-xs"
          defaultValue={suggestedGate.join('\n')}
          hint={`One shell line each.${suggestedGate.length > 0 ? " These are suggested from the project's files, and not saved yet." : ''}`}
        />
        <Button type="submit" isBusy={save.isPending}>
          Save the gate
        </Button>
      </Form>
    </Section>
  );
}

function Allowed({ project: { path, allowed } }: { project: Project }): ReactNode {
  const save = useAction('PUT /project/allowed');
  if (allowed.length === 0) return null;
  return (
    <Section title="Always allowed" hint="Agents do these here without asking.">
      <ul className="card divide-y">
        {allowed.map((rule) => (
          <li key={rule} className="flex items-center gap-2 p-1 pl-3">
            <code className="min-w-0 flex-1 text-xs wrap-anywhere">{rule}</code>
            <IconButton
              label={`Stop allowing ${rule}`}
              icon={Trash2}
              onClick={() => save.mutate({ body: { cwd: path, rules: allowed.filter((other) => other !== rule) } })}
            />
          </li>
        ))}
      </ul>
    </Section>
  );
}

export function ProjectSettings({ cwd }: { cwd: string }): ReactNode {
  return (
    <Loaded query={useApi('GET /project', { query: { cwd } })}>
      {(project) => (
        <>
          <Section title={project.name} hint={project.path}>
            {!project.isRepository && (
              <Notice tone="neutral">
                This is not a git repository. The gate, diffs and undo work all the same, from a history that Cadre
                keeps outside the folder.
              </Notice>
            )}
            {project.sandboxProblem && <Notice tone="neutral">{project.sandboxProblem}</Notice>}
            {project.warnings.map((warning) => (
              <Notice key={warning} tone="warn">
                {warning}
              </Notice>
            ))}
          </Section>
          <Trust project={project} />
          <Gate project={project} />
          <Allowed project={project} />
        </>
      )}
    </Loaded>
  );
}

import type { Project } from '@cadre/protocol';
import { Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { call } from '../../api/client.ts';
import { useAction } from '../../api/queries.ts';
import { TrustItems } from '../../approvals/trust-items.tsx';
import { Button, IconButton } from '../../ui/button.tsx';
import { Section } from '../../ui/page.tsx';
import { SavedSwitch } from '../../ui/saved-switch.tsx';
import { Reviewers } from './reviewers.tsx';

export function Trust({ project: { path: cwd, trust } }: { project: Project }): ReactNode {
  const grant = useAction('POST /project/trust');
  const revoke = useAction('DELETE /project/trust');
  const { trusted, fingerprint, items } = trust;
  if (items.length === 0) return null;
  const hint = trusted
    ? 'You trust what the project’s own files run. Any change to it asks again.'
    : 'Work here waits until you trust what the project’s own files would run.';
  const action = (
    <Button
      look={trusted ? 'plain' : 'primary'}
      isBusy={grant.isPending || revoke.isPending}
      onClick={() => (trusted ? revoke.mutate({ body: { cwd } }) : grant.mutate({ body: { cwd, fingerprint } }))}
    >
      {trusted ? 'Stop trusting' : 'Trust'}
    </Button>
  );
  return (
    <Section title="Trust" hint={hint} action={action}>
      <TrustItems items={items} />
    </Section>
  );
}

export function Review({ project }: { project: Project }): ReactNode {
  const { path: cwd, landing } = project;
  const label = 'Review work before it lands';
  return (
    <Section title="Review">
      <div className="card flex items-center gap-3 px-3 py-2.5">
        <div className="min-w-0 flex-1">
          <p className="font-medium">{label}</p>
          <p className="text-muted">
            {landing === 'review' ? 'Finished work waits for your click.' : 'Finished work lands without asking you.'}
          </p>
        </div>
        <SavedSwitch
          label={label}
          isOn={landing === 'review'}
          save={(isOn) => call('PUT /project/landing', { body: { cwd, landing: isOn ? 'review' : 'auto' } })}
        />
      </div>
      <Reviewers project={project} />
    </Section>
  );
}

export function Allowed({ project: { path: cwd, allowed } }: { project: Project }): ReactNode {
  const remove = useAction('DELETE /project/allowed');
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
              onClick={() => remove.mutate({ body: { cwd, rule } })}
            />
          </li>
        ))}
      </ul>
    </Section>
  );
}

import type { ReactNode } from 'react';
import { useAction } from '../api/queries.ts';
import { useProject } from '../api/workplace.ts';
import { plural } from '../lib/format.ts';
import { Button, LinkButton } from '../ui/button.tsx';
import { Notice } from '../ui/feedback.tsx';

export function ProjectNotices({ cwd }: { cwd: string }): ReactNode {
  const project = useProject(cwd);
  const gate = useAction('PUT /project/gate');
  if (!project) return null;
  const { isTour, suggestedGate, warnings } = project;
  if (isTour) {
    return (
      <Notice tone="accent" actions={<LinkButton href="/setup">Connect a model</LinkButton>}>
        <strong className="font-semibold">This tour is scripted.</strong> No model wrote these replies. The worktrees,
        the gate and the landing are real, in a sample repository.
      </Notice>
    );
  }
  const choices = (
    <>
      <Button look="primary" onClick={() => gate.mutate({ body: { cwd, commands: suggestedGate } })}>
        Use as the gate
      </Button>
      <Button onClick={() => gate.mutate({ body: { cwd, commands: [] } })}>No thanks</Button>
    </>
  );
  return (
    <>
      {warnings.length > 0 && (
        <Notice tone="warn" actions={<LinkButton href="/settings/project">Review</LinkButton>}>
          This project has {plural(warnings.length, 'warning')}.
        </Notice>
      )}
      {suggestedGate.length > 0 && (
        <Notice tone="accent" actions={choices}>
          Nothing checks work here before it lands. Run{' '}
          <code className="text-xs font-semibold">{suggestedGate.join(', ')}</code> first?
        </Notice>
      )}
    </>
  );
}

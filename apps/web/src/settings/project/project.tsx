import type { ReactNode } from 'react';
import { useApi } from '../../api/queries.ts';
import { inScreenWords } from '../../lib/wording.ts';
import { Loaded, Notice } from '../../ui/feedback.tsx';
import { Section } from '../../ui/page.tsx';
import { Gate } from './gate.tsx';
import { Allowed, Review, Trust } from './permissions.tsx';

export function ProjectSettings({ cwd }: { cwd: string }): ReactNode {
  return (
    <Loaded query={useApi('GET /project', { query: { cwd } })}>
      {(project) => (
        <>
          <Section title={project.name} hint={project.path}>
            {project.isTour && <Notice tone="neutral">This is the tour’s sample. Its settings are fixed.</Notice>}
            {!project.isRepository && (
              <Notice tone="neutral">
                This is not a git repository. The gate, diffs and undo work all the same, from a history that Cadre
                keeps outside the folder.
              </Notice>
            )}
            {project.sandboxProblem && !project.isTour && (
              <Notice tone="neutral">{inScreenWords(project.sandboxProblem)}</Notice>
            )}
            {project.warnings.map((warning) => (
              <Notice key={warning} tone="warn">
                {warning}
              </Notice>
            ))}
          </Section>
          {!project.isTour && (
            <>
              <Trust project={project} />
              <Gate project={project} />
              <Review project={project} />
              <Allowed project={project} />
            </>
          )}
        </>
      )}
    </Loaded>
  );
}

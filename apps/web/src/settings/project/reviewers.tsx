import type { Agent, Project } from '@cadre/protocol';
import type { ReactNode } from 'react';
import { call } from '../../api/client.ts';
import { useChoice } from '../../api/queries.ts';
import { useAgents } from '../../api/workplace.ts';
import { Checkbox, Switch } from '../../ui/form.tsx';

const LABEL = 'Have agents review work';

function Candidate({ id, agent }: { id: string; agent: Agent | undefined }): ReactNode {
  return (
    <span className="min-w-0 py-0.5 wrap-anywhere">
      {agent?.name ?? id}{' '}
      {agent ? (
        <span className="text-xs text-muted">{agent.role}</span>
      ) : (
        <span className="text-xs text-warn">No such agent is enabled, so all work is held.</span>
      )}
    </span>
  );
}

export function Reviewers({ project: { path: cwd, reviewers: saved } }: { project: Project }): ReactNode {
  const [reviewers, set] = useChoice(cwd, saved, (chosen) =>
    call('PUT /project/reviewers', { body: { cwd, reviewers: chosen } }),
  );
  const agents = useAgents(cwd)?.filter(({ enabled }) => enabled);
  if (!agents) return null;
  const usual =
    agents.find(({ id }) => id === 'reviewer') ?? agents.find(({ tier }) => tier !== 'primary') ?? agents[0];
  return (
    <div className="card px-3 py-2.5">
      <div className="flex items-center gap-3">
        <div className="min-w-0 flex-1">
          <p className="font-medium">{LABEL}</p>
          <p className="text-muted">
            They read work that has passed the gate, each on its own model, and approve it or send it back.
          </p>
        </div>
        <Switch label={LABEL} isOn={reviewers.length > 0} onChange={(isOn) => set(isOn && usual ? [usual.id] : [])} />
      </div>
      {reviewers.length > 0 && (
        <fieldset aria-label="Reviewers" className="mt-2 border-t pt-2">
          {[...new Set([...agents.map(({ id }) => id), ...reviewers])].map((id) => (
            <Checkbox
              key={id}
              checked={reviewers.includes(id)}
              onChange={({ target }) =>
                set(target.checked ? [...reviewers, id] : reviewers.filter((each) => each !== id))
              }
            >
              <Candidate id={id} agent={agents.find((agent) => agent.id === id)} />
            </Checkbox>
          ))}
        </fieldset>
      )}
    </div>
  );
}

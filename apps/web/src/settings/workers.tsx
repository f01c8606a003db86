import type { WorkerSummary } from '@cadre/protocol';
import type { ReactNode } from 'react';
import { useApi } from '../api/queries.ts';
import { dotted, moment, plural } from '../lib/format.ts';
import { Loaded, Notice } from '../ui/feedback.tsx';
import { Section } from '../ui/page.tsx';
import { Badge } from '../ui/status.tsx';

function Row({ worker: { name, slots, since, problem } }: { worker: WorkerSummary }): ReactNode {
  return (
    <li className="flex items-center gap-2 px-3 py-2">
      <div className="min-w-0 flex-1">
        <p className="font-medium wrap-anywhere">{name}</p>
        <p className="text-xs text-muted">{problem ?? dotted(plural(slots, 'slot'), `Joined ${moment(since)}`)}</p>
      </div>
      <Badge tone={problem ? 'warn' : 'good'}>{problem ? 'Gets no work' : 'Ready'}</Badge>
    </li>
  );
}

function HowToBegin(): ReactNode {
  return (
    <div className="card space-y-2 p-3">
      <p>Commands and the gate run on this machine. To use others, start Valkey or Redis and name it in config.yaml:</p>
      <pre className="font-mono text-xs whitespace-pre-wrap wrap-anywhere">
        {'workers: { url: "redis://:PASSWORD@host:6379" }'}
      </pre>
      <p>
        Then run <code>cadre worker</code> with the same address on each machine.
      </p>
    </div>
  );
}

export function Workers(): ReactNode {
  return (
    <Section title="Workers" hint="The machines that run agents’ commands and the gate.">
      <Loaded query={useApi('GET /workers', {})}>
        {({ queue, problem, workers }) => {
          if (!queue) return <HowToBegin />;
          if (problem) return <Notice tone="warn">{problem}</Notice>;
          return (
            <>
              <ul className="card divide-y">
                {workers.map((worker) => (
                  <Row key={`${worker.name} ${worker.since}`} worker={worker} />
                ))}
                {workers.length === 0 && (
                  <li className="p-3 text-muted">
                    None is running, so commands and gates wait. Start one with <code>cadre worker</code>.
                  </li>
                )}
              </ul>
              <p className="text-muted wrap-anywhere">{`Their queue is ${queue}.`}</p>
            </>
          );
        }}
      </Loaded>
    </Section>
  );
}

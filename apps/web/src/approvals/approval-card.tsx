import type { Approval, Question } from '@cadre/protocol';
import { lazy, type ReactNode, Suspense } from 'react';
import { useNames } from '../api/workplace.ts';
import { plural } from '../lib/format.ts';
import { LinkButton } from '../ui/button.tsx';
import { Exact } from '../ui/code.tsx';
import { Loading } from '../ui/feedback.tsx';
import { StateIcon } from '../ui/status.tsx';
import { TrustItems } from './trust-items.tsx';
import { Verdict } from './verdict.tsx';

const Proposal = lazy(async () => ({ default: (await import('./proposal.tsx')).Proposal }));

const HEADINGS: Record<Question['kind'], string> = {
  tool: 'asks for approval',
  trust: 'waits for you to trust this project',
  landing: 'has work ready to land',
  install: 'has landed work with new dependencies',
  team: 'proposes a team',
  'stalled-team': 'leads a team that cannot move',
};

function Asked({ approval }: { approval: Approval }): ReactNode {
  const { question } = approval;
  switch (question.kind) {
    case 'tool':
      return (
        <>
          <p>{question.why}</p>
          <Exact text={question.detail} />
          <p className="text-xs wrap-anywhere text-muted">
            “Always” allows <code>{question.rule}</code>
          </p>
          <Verdict approval={approval} yes="Allow once" no="Deny" />
        </>
      );
    case 'trust':
      return (
        <>
          <p>Its files would start these commands or replace these agents.</p>
          <TrustItems items={question.items} />
          <Verdict approval={approval} yes="Trust" no="Deny" />
        </>
      );
    case 'landing':
      return (
        <>
          <p className="line-clamp-3">
            {plural(question.files.length, 'file')}: <span className="text-muted">{question.files.join(', ')}</span>
          </p>
          <Verdict approval={approval} yes="Land" no="Do not land">
            <LinkButton href={`/changes/${question.changeId}`}>Review the diff</LinkButton>
          </Verdict>
        </>
      );
    case 'install':
      return (
        <>
          <p>This brings your checkout’s dependencies up to date. It runs there with no sandbox.</p>
          <Exact text={question.commands.join('\n')} />
          <Verdict approval={approval} yes="Install" no="Skip" />
        </>
      );
    case 'stalled-team':
      return (
        <>
          <p className="whitespace-pre-wrap">{question.detail}</p>
          <Verdict approval={approval} yes="Restart the open tasks" no="End the team" />
        </>
      );
    case 'team':
      return <Proposal approval={approval} question={question} />;
  }
}

export function ApprovalCard({ approval, aside }: { approval: Approval; aside?: ReactNode }): ReactNode {
  const heading = `${useNames(approval.project)(approval.agent)} ${HEADINGS[approval.question.kind]}`;
  return (
    <section aria-label={heading} className="card my-3 space-y-3 border-warn/40 p-3.5 wrap-break-word">
      <div className="flex items-center gap-2">
        <StateIcon state="needs_approval" isSilent />
        <h2 className="min-w-0 flex-1 font-semibold">{heading}</h2>
        {aside}
      </div>
      <Suspense fallback={<Loading />}>
        <Asked approval={approval} />
      </Suspense>
    </section>
  );
}

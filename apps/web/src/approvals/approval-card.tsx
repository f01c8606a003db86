import type { Approval, Question } from '@cadre/protocol';
import { lazy, type ReactNode, Suspense } from 'react';
import { useNames } from '../api/workplace.ts';
import { LinkButton } from '../ui/button.tsx';
import { Exact } from '../ui/code.tsx';
import { ErrorBoundary } from '../ui/error-boundary.tsx';
import { Loading } from '../ui/feedback.tsx';
import { StateIcon } from '../ui/status.tsx';
import { Landing } from './landing.tsx';
import { PlanReview } from './plan-review.tsx';
import { AskedQuestion } from './question.tsx';
import { TrustItems } from './trust-items.tsx';
import { Verdict } from './verdict.tsx';

const Proposal = lazy(async () => ({ default: (await import('./proposal.tsx')).Proposal }));

const HEADINGS: Record<Exclude<Question['kind'], 'forge'>, string> = {
  tool: 'asks for approval',
  question: 'has a question',
  plan: 'has a plan',
  trust: 'waits for you to trust this project',
  landing: 'has work ready to land',
  install: 'asks to install new dependencies',
  team: 'proposes a team',
  'stalled-team': 'leads a team that cannot move',
};

const TOOL_HEADINGS = new Map([
  ['run_in_checkout', 'asks to run a command in your checkout'],
  ['reach_host', 'asks to let a command use the network'],
]);

const FORGE_ACTS = {
  push: {
    heading: 'asks before it pushes',
    why: 'A push cannot be taken back.',
    yes: 'Push',
    no: 'Do not push',
  },
  repair: {
    heading: 'asks whether to go on repairing a pull request',
    why: 'It does not try again without you.',
    yes: 'Repair once more',
    no: 'Leave it to me',
  },
};

export function headingOf(question: Question): string {
  if (question.kind === 'forge') return FORGE_ACTS[question.act].heading;
  return (question.kind === 'tool' && TOOL_HEADINGS.get(question.tool)) || HEADINGS[question.kind];
}

function Asked({ approval }: { approval: Approval }): ReactNode {
  const { question } = approval;
  switch (question.kind) {
    case 'tool':
      return (
        <>
          <p>{question.why}</p>
          <Exact text={question.detail} />
          <p className="text-xs wrap-anywhere text-muted">
            “Always” saves the rule <code className="font-semibold text-ink">{question.rule}</code> in the project’s
            settings. Whatever it matches then runs unasked.
          </p>
          <Verdict approval={approval} yes="Allow once" no="Deny" />
        </>
      );
    case 'question':
      return <AskedQuestion approval={approval} question={question} />;
    case 'plan':
      return <PlanReview approval={approval} plan={question.plan} />;
    case 'trust':
      return (
        <>
          <p>Its files would start these commands or replace these agents.</p>
          <TrustItems items={question.items} />
          <Verdict approval={approval} yes="Trust" no="Deny" />
        </>
      );
    case 'landing':
      return <Landing approval={approval} question={question} />;
    case 'install':
      return (
        <>
          <p>
            Work that has landed changes the project’s dependencies. This brings your checkout up to date, and runs
            there with no sandbox.
          </p>
          <Exact text={question.commands.join('\n')} />
          <Verdict approval={approval} yes="Install" no="Skip" />
        </>
      );
    case 'forge': {
      const { why, yes, no } = FORGE_ACTS[question.act];
      return (
        <>
          <Exact text={question.detail} />
          <p>{why}</p>
          <Verdict approval={approval} yes={yes} no={no}>
            <LinkButton href={`/branches/${question.branchId}`}>Review the branch</LinkButton>
          </Verdict>
        </>
      );
    }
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
  const heading = `${useNames(approval.project)(approval.agent)} ${headingOf(approval.question)}`;
  return (
    <section aria-label={heading} className="card my-3 space-y-3 border-warn/40 p-3.5 wrap-break-word">
      <div className="flex items-center gap-2">
        <StateIcon state="needs_approval" isSilent />
        <h2 className="min-w-0 flex-1 font-semibold">{heading}</h2>
        {aside}
      </div>
      <ErrorBoundary>
        <Suspense fallback={<Loading />}>
          <Asked approval={approval} />
        </Suspense>
      </ErrorBoundary>
    </section>
  );
}

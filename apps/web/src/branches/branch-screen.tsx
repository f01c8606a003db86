import type { BranchSummary, Change, Overview } from '@cadre/protocol';
import { ArrowRight, ChevronRight, GitBranch } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { Link } from 'wouter';
import { isNotFound } from '../api/client.ts';
import { useApi } from '../api/queries.ts';
import { chosenProject, useNames } from '../api/workplace.ts';
import { ApprovalCard } from '../approvals/approval-card.tsx';
import { ChangeCard } from '../changes/change-card.tsx';
import { isWorthShowing } from '../changes/change-state.ts';
import { CommentsBar } from '../changes/comments-bar.tsx';
import { DiffView } from '../changes/diff-view.tsx';
import { dotted, folderName } from '../lib/format.ts';
import { BranchName } from '../target/branch-link.tsx';
import { LinkButton } from '../ui/button.tsx';
import { Empty, Loaded, Notice } from '../ui/feedback.tsx';
import { HaltNotice } from '../ui/halt-notice.tsx';
import { Body, Header } from '../ui/page.tsx';
import { WaitNotice } from '../ui/wait-notice.tsx';
import { BranchActions } from './branch-actions.tsx';
import { type BranchPage, nameOfBase } from './branch-page.ts';
import { Commits } from './commits.tsx';
import { PullRequestCard } from './pull-request-card.tsx';
import { Signals } from './signals.tsx';

const UNSETTLED: Change['status'][] = ['open', 'verifying', 'reopened', 'review', 'held'];

function Heading({ branch, writer }: { branch: BranchSummary; writer: string | undefined }): ReactNode {
  const { title, name, base, project, issue, conversationId } = branch;
  return (
    <div className="space-y-2">
      <h2 className="text-xl font-semibold tracking-tight wrap-anywhere">{title || name}</h2>
      <p className="flex flex-wrap items-center gap-x-2 gap-y-1 text-muted">
        <BranchName name={name} />
        <ArrowRight role="img" aria-label="for" className="size-3.5" />
        <code className="text-xs wrap-anywhere">{nameOfBase(base)}</code>
        <span>{dotted(`in ${folderName(project)}`, issue !== null && `Closes #${issue}`)}</span>
        {writer && (
          <Link href={`/c/${conversationId}`} className="link">
            Conversation with {writer}
          </Link>
        )}
      </p>
      <p className="flex flex-wrap gap-x-4 gap-y-1 empty:hidden">
        <Signals branch={branch} />
      </p>
    </div>
  );
}

/** Whatever keeps its work from going on, each with the way on. */
function Obstacles({ branch, overview }: { branch: BranchSummary; overview: Overview | undefined }): ReactNode {
  const { problem, conversationId } = branch;
  const approvals = useApi('GET /approvals', {}).data?.approvals.filter(({ rootId }) => rootId === conversationId);
  const wait = overview?.conversations.find(({ id }) => id === conversationId)?.wait;
  return (
    <>
      {problem && <Notice tone="warn">{problem}</Notice>}
      {wait && <WaitNotice wait={wait} />}
      {overview?.halts.map((halt) => (
        <HaltNotice key={halt.requestId} halt={halt} isTitled />
      ))}
      {approvals?.map((approval) => (
        <ApprovalCard key={approval.id} approval={approval} />
      ))}
    </>
  );
}

function Branch(page: BranchPage): ReactNode {
  const { branch, commits, diff, changes, unpushed } = page;
  const { id, project, conversationId, pullRequest, base } = branch;
  const { data: overview, error } = useApi('GET /conversations/:id/overview', { id: conversationId });
  const nameOf = useNames(project);
  const conversation = overview?.conversations.find((each) => each.id === conversationId);
  const writer = conversation && !isNotFound(error) ? nameOf(conversation) : undefined;
  const unsettled = changes.filter((change) => UNSETTLED.includes(change.status) && isWorthShowing(change));
  useEffect(() => chosenProject.set(project), [project]);
  return (
    <div className="space-y-5">
      <Heading branch={branch} writer={writer} />
      <BranchActions {...page} />
      <div className="space-y-2 empty:hidden">
        <Obstacles branch={branch} overview={writer ? overview : undefined} />
        {unsettled.map((change) => (
          <ChangeCard key={change.id} change={change} />
        ))}
      </div>
      <div className="grid auto-cols-fr items-start gap-3 empty:hidden lg:grid-flow-col">
        {commits.length > 0 && <Commits {...page} />}
        {pullRequest && <PullRequestCard pullRequest={pullRequest} project={project} unpushed={unpushed} />}
      </div>
      {diff ? (
        <DiffView diff={diff} subject={id} />
      ) : (
        <p className="py-6 text-center text-muted">It has nothing that {nameOfBase(base)} lacks.</p>
      )}
      <CommentsBar
        subject={id}
        recipient={{ conversationId, project, branch: branch.name }}
        writer={writer ?? 'a colleague'}
      />
    </div>
  );
}

export function BranchScreen({ id }: { id: string }): ReactNode {
  const query = useApi('GET /branches/:id', { id });
  const title = (
    <>
      <Link href="/branches" className="text-muted hover:text-ink">
        Branches
      </Link>
      {query.data && <ChevronRight className="size-3.5 text-muted" />}
      <span className="truncate">{query.data?.branch.name}</span>
    </>
  );
  return (
    <>
      <Header title={title} />
      <Body isWide>
        {isNotFound(query.error) ? (
          <Empty icon={GitBranch} title="Cadre does not know this branch">
            It may have been forgotten. A task that is started on it brings it back.
            <LinkButton href="/">Start a task</LinkButton>
          </Empty>
        ) : (
          <Loaded query={query}>{(page) => <Branch {...page} />}</Loaded>
        )}
      </Body>
    </>
  );
}

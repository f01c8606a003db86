import { Inbox, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { toast } from 'sonner';
import { Link } from 'wouter';
import { useAction } from '../api/queries.ts';
import { idsOf, useWaiting, type Waiting } from '../api/workplace.ts';
import { ChangeCard } from '../changes/change-card.tsx';
import { folderName } from '../lib/format.ts';
import { useStore } from '../lib/store.ts';
import { IconButton } from '../ui/button.tsx';
import { ErrorBoundary } from '../ui/error-boundary.tsx';
import { Empty, Loaded } from '../ui/feedback.tsx';
import { Switch } from '../ui/form.tsx';
import { HaltNotice, isBudgetHalt } from '../ui/halt-notice.tsx';
import { Body, Header } from '../ui/page.tsx';
import { StateIcon } from '../ui/status.tsx';
import { ApprovalCard } from './approval-card.tsx';
import { notifications } from './attention.ts';

async function setNotifications(isOn: boolean): Promise<void> {
  const isRefused = isOn && (await Notification.requestPermission()) !== 'granted';
  if (isRefused) toast.error("The browser blocks Cadre's notifications. Allow them in the site's settings.");
  else notifications.set(isOn ? 'on' : 'off');
}

function OpenLink({ conversationId, project }: { conversationId: string; project: string }): ReactNode {
  return (
    <Link href={`/c/${conversationId}`} className="link max-w-40 truncate text-xs">
      Open in {folderName(project)}
    </Link>
  );
}

function HaltCard({ halt }: { halt: Waiting['halts'][number] }): ReactNode {
  const { conversationId: id, requestId, title, project } = halt;
  const giveUp = useAction('POST /conversations/:id/interrupt');
  return (
    <section aria-label={`Stopped: ${title}`} className="card my-3 space-y-3 p-3.5">
      <div className="flex items-center gap-2">
        <StateIcon state={isBudgetHalt(halt) ? 'over-budget' : 'failed'} />
        <h2 className="min-w-0 flex-1 font-semibold wrap-anywhere">{title}</h2>
        <OpenLink conversationId={id} project={project} />
        {!isBudgetHalt(halt) && (
          <IconButton label="Give up" icon={X} onClick={() => giveUp.mutate({ id, query: { requestId } })} />
        )}
      </div>
      <HaltNotice halt={halt} />
    </section>
  );
}

function List({ approvals, halts, held }: Waiting): ReactNode {
  return (
    <div>
      {approvals.map((approval) => (
        <ErrorBoundary key={approval.id}>
          <ApprovalCard
            approval={approval}
            aside={<OpenLink conversationId={approval.rootId} project={approval.project} />}
          />
        </ErrorBoundary>
      ))}
      {halts.map((halt) => (
        <ErrorBoundary key={halt.requestId}>
          <HaltCard halt={halt} />
        </ErrorBoundary>
      ))}
      {held.map((change) => (
        <ErrorBoundary key={change.id}>
          <ChangeCard change={change} showsProject />
        </ErrorBoundary>
      ))}
    </div>
  );
}

function AllThatWaits(): ReactNode {
  const { data, error } = useWaiting();
  const nothing = (
    <Empty icon={Inbox} title="Nothing needs you">
      Approvals, questions, plans, held work and whatever has stopped wait here, from every project.
    </Empty>
  );
  return (
    <>
      <Loaded query={{ data: error ? undefined : data, error }}>
        {(waiting) => idsOf(waiting).length === 0 && nothing}
      </Loaded>
      {data && <List {...data} />}
    </>
  );
}

export function InboxScreen(): ReactNode {
  const isOn = useStore(notifications) === 'on';
  return (
    <>
      <Header title="Needs you">
        {'Notification' in window && (
          <span className="flex items-center gap-2 pr-2 text-muted">
            Notify me <Switch label="Notify me" isOn={isOn} onChange={setNotifications} />
          </span>
        )}
      </Header>
      <Body>
        <AllThatWaits />
      </Body>
    </>
  );
}

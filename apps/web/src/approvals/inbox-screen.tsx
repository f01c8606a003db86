import { Inbox } from 'lucide-react';
import type { ReactNode } from 'react';
import { toast } from 'sonner';
import { Link } from 'wouter';
import { useWaiting, type Waiting } from '../api/workplace.ts';
import { ChangeCard } from '../changes/change-card.tsx';
import { folderName } from '../lib/format.ts';
import { useStore } from '../lib/store.ts';
import { Empty, Loaded } from '../ui/feedback.tsx';
import { Switch } from '../ui/form.tsx';
import { Body, Header } from '../ui/page.tsx';
import { ApprovalCard } from './approval-card.tsx';
import { notifications } from './attention.ts';

async function setNotifications(isOn: boolean): Promise<void> {
  const isRefused = isOn && (await Notification.requestPermission()) !== 'granted';
  if (isRefused) toast.error("The browser blocks Cadre's notifications. Allow them in the site's settings.");
  else notifications.set(isOn ? 'on' : 'off');
}

function List({ approvals, held }: Waiting): ReactNode {
  if (approvals.length + held.length === 0) {
    return (
      <Empty icon={Inbox} title="Nothing needs you">
        Approvals, questions, plans and held work from every project wait here.
      </Empty>
    );
  }
  return (
    <div>
      {approvals.map((approval) => (
        <ApprovalCard
          key={approval.id}
          approval={approval}
          aside={
            <Link href={`/c/${approval.rootId}`} className="link max-w-40 truncate text-xs">
              Open in {folderName(approval.project)}
            </Link>
          }
        />
      ))}
      {held.map((change) => (
        <ChangeCard key={change.id} change={change} showsProject />
      ))}
    </div>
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
        <Loaded query={useWaiting()}>{(waiting) => <List {...waiting} />}</Loaded>
      </Body>
    </>
  );
}

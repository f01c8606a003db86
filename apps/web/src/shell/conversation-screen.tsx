import type { Conversation, Overview } from '@cadre/protocol';
import { ChevronRight, MessageSquareOff } from 'lucide-react';
import { lazy, type ReactNode, Suspense, useEffect } from 'react';
import { Link } from 'wouter';
import { useThread } from '../api/threads.ts';
import { chosenProject, useNames, useOverview, useProject } from '../api/workplace.ts';
import { Chat } from '../chat/chat.tsx';
import { WorkTree } from '../chat/work-tree.tsx';
import { sum } from '../lib/lists.ts';
import { Avatar } from '../ui/avatar.tsx';
import { LinkButton } from '../ui/button.tsx';
import { Cost } from '../ui/cost.tsx';
import { Empty, Loaded, Loading } from '../ui/feedback.tsx';
import { Header, Tabs } from '../ui/page.tsx';
import { Badge } from '../ui/status.tsx';
import { familyOf, isRoot } from '../work/family.ts';
import { BranchBar } from './branch-bar.tsx';
import { ConversationMenu } from './conversation-menu.tsx';

const Dashboard = lazy(async () => ({ default: (await import('../team/dashboard.tsx')).Dashboard }));
const SplitView = lazy(async () => ({ default: (await import('../team/split-view.tsx')).SplitView }));

function Title({ conversation, overview }: { conversation: Conversation; overview: Overview | undefined }): ReactNode {
  const nameOf = useNames(conversation.project);
  const name = nameOf(conversation);
  const parent = overview?.conversations.find(({ id }) => id === conversation.parentId);
  const isTour = useProject(conversation.project)?.isTour;
  return (
    <>
      {parent && (
        <>
          <Link href={`/c/${parent.id}`} className="truncate text-muted hover:text-ink max-sm:hidden">
            {nameOf(parent)}
          </Link>
          <ChevronRight className="size-3.5 text-muted max-sm:hidden" />
        </>
      )}
      <Avatar name={name} />
      <span className="truncate">{name}</span>
      {conversation.title !== name && (
        <span className="flex-1 truncate text-sm font-normal text-muted max-lg:hidden">{conversation.title}</span>
      )}
      {isTour && (
        <span className="flex max-sm:hidden">
          <Badge tone="accent">Scripted tour</Badge>
        </span>
      )}
    </>
  );
}

function Views({ conversation, view }: { conversation: Conversation; view: string | undefined }): ReactNode {
  const { id, rootId, project } = conversation;
  const overview = useOverview(conversation);
  const team = overview && overview.conversations.length > 1 ? overview : undefined;
  const spent = overview ? sum(familyOf(overview, id), ({ usage }) => usage.costUsd) : 0;
  useEffect(() => chosenProject.set(project), [project]);
  const tabs: [string, string][] = [
    [isRoot(conversation) ? 'Chat' : 'Lead', `/c/${rootId}`],
    ['Team', `/c/${rootId}/team`],
    ['Split', `/c/${rootId}/split`],
  ];
  return (
    <>
      <Header title={<Title conversation={conversation} overview={overview} />}>
        <Cost usd={spent} title="Spent here and below" />
        {team && <Tabs label="Views" tabs={tabs} />}
        {isRoot(conversation) && <ConversationMenu conversation={conversation} />}
      </Header>
      {conversation.branch && <BranchBar cwd={project} name={conversation.branch} />}
      <Suspense fallback={<Loading />}>
        {team && view === 'team' ? (
          <Dashboard overview={team} />
        ) : team && view === 'split' ? (
          <SplitView overview={team} />
        ) : (
          <div className="flex min-h-0 flex-1">
            <Chat conversation={conversation} />
            {team && <WorkTree conversation={conversation} overview={team} />}
          </div>
        )}
      </Suspense>
    </>
  );
}

export function ConversationScreen({ id, view }: { id: string; view: string | undefined }): ReactNode {
  const { conversation, isGone, error, thread } = useThread(id);
  if (isGone) {
    return (
      <>
        <Header title="Conversation" />
        <Empty icon={MessageSquareOff} title="This conversation is gone">
          <p>It has been deleted. Its landed and held work is still under Changes.</p>
          <LinkButton href="/">Go to the start</LinkButton>
        </Empty>
      </>
    );
  }
  return (
    <>
      {!conversation && <Header title="Conversation" />}
      <Loaded query={{ data: conversation ?? undefined, error }} onRetry={() => thread.reload()}>
        {(loaded) => <Views conversation={loaded} view={view} />}
      </Loaded>
    </>
  );
}

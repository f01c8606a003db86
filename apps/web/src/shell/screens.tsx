import { Compass } from 'lucide-react';
import { lazy, type ReactNode } from 'react';
import { Route, Switch } from 'wouter';
import { HomeScreen } from '../home/home-screen.tsx';
import { Empty } from '../ui/feedback.tsx';
import { Header } from '../ui/page.tsx';
import { ConversationScreen } from './conversation-screen.tsx';

const Inbox = lazy(async () => ({ default: (await import('../approvals/inbox-screen.tsx')).InboxScreen }));
const Changes = lazy(async () => ({ default: (await import('../changes/changes-screen.tsx')).ChangesScreen }));
const Change = lazy(async () => ({ default: (await import('../changes/change-screen.tsx')).ChangeScreen }));
const Branches = lazy(async () => ({ default: (await import('../branches/branches-screen.tsx')).BranchesScreen }));
const Branch = lazy(async () => ({ default: (await import('../branches/branch-screen.tsx')).BranchScreen }));
const Board = lazy(async () => ({ default: (await import('../board/board-screen.tsx')).BoardScreen }));
const Automations = lazy(async () => ({
  default: (await import('../automations/automations-screen.tsx')).AutomationsScreen,
}));
const Settings = lazy(async () => ({ default: (await import('../settings/settings-screen.tsx')).SettingsScreen }));
const Setup = lazy(async () => ({ default: (await import('../setup/setup-screen.tsx')).SetupScreen }));

export function Screens(): ReactNode {
  return (
    <Switch>
      <Route path="/" component={HomeScreen} />
      <Route path="/c/:id/:view?">{({ id, view }) => <ConversationScreen key={id} id={id} view={view} />}</Route>
      <Route path="/inbox" component={Inbox} />
      <Route path="/changes" component={Changes} />
      <Route path="/changes/:id">{({ id }) => <Change key={id} id={id} />}</Route>
      <Route path="/branches" component={Branches} />
      <Route path="/branches/:id">{({ id }) => <Branch key={id} id={id} />}</Route>
      <Route path="/board" component={Board} />
      <Route path="/automations" component={Automations} />
      <Route path="/settings/*?" component={Settings} />
      <Route path="/setup" component={Setup} />
      <Route>
        <Header title="Not found" />
        <Empty icon={Compass} title="There is no such page" />
      </Route>
    </Switch>
  );
}

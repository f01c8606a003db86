import type { ConversationSummary } from '@cadre/protocol';
import { Plus, Search, Settings, SunMoon } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useLocation } from 'wouter';
import { useSearch } from '../api/queries.ts';
import { useColleagues, useCwd, useNames, useWaitingCount } from '../api/workplace.ts';
import { sentence } from '../lib/format.ts';
import { useStore } from '../lib/store.ts';
import { paletteOpen, useOpenChat } from '../navigation/navigation.ts';
import { INBOX, WORK } from '../navigation/places.ts';
import { Avatar } from '../ui/avatar.tsx';
import { Button, IconButton } from '../ui/button.tsx';
import { Menu, MenuCheck, MenuItem } from '../ui/menu.tsx';
import { NavLink } from '../ui/page.tsx';
import { Badge } from '../ui/status.tsx';
import { ConversationMarks } from './conversation-marks.tsx';
import { ProjectMenu } from './project-menu.tsx';
import { THEMES, theme } from './theme.ts';

const PAGE = 50;

function Group({ title, action, children }: { title: string; action?: ReactNode; children: ReactNode }): ReactNode {
  return (
    <div className="mt-3">
      <div className="flex h-8 items-center justify-between pl-2 text-xs font-medium text-muted">
        {title}
        {action}
      </div>
      {children}
    </div>
  );
}

function Who({
  name,
  title,
  conversation,
}: {
  name: string;
  title: string;
  conversation?: ConversationSummary;
}): ReactNode {
  return (
    <>
      <Avatar name={name} />
      <span className="flex-1 truncate">{title}</span>
      {conversation && <ConversationMarks conversation={conversation} />}
    </>
  );
}

function Conversations({ cwd }: { cwd: string | undefined }): ReactNode {
  const [limit, setLimit] = useState(PAGE);
  const [location] = useLocation();
  const colleagues = useColleagues(cwd);
  const nameOf = useNames(cwd);
  const openChat = useOpenChat();
  const list = useSearch('GET /conversations', cwd ? { query: { cwd, limit } } : null);
  const all = list.data?.conversations ?? [];
  // The home thread of a colleague who is gone has no other row.
  const others = all.filter(
    ({ kind, agentId }) => kind !== 'home' || (colleagues.length > 0 && !colleagues.some(({ id }) => id === agentId)),
  );
  const startMenu = (
    <Menu trigger={<IconButton label="New conversation" icon={Plus} />}>
      {colleagues.map(({ id, name }) => (
        <MenuItem key={id} onSelect={() => openChat(id, 'new')}>
          <Who name={name} title={name} />
        </MenuItem>
      ))}
    </Menu>
  );
  return (
    <>
      <Group title="Colleagues">
        {colleagues.map(({ id, name }) => {
          const home = all.find(({ kind, agentId }) => kind === 'home' && agentId === id);
          const isOpen = home && location.startsWith(`/c/${home.id}`);
          return (
            <button
              key={id}
              type="button"
              className="row"
              aria-current={isOpen ? 'page' : undefined}
              onClick={() => openChat(id, 'home')}
            >
              <Who name={name} title={name} conversation={home} />
            </button>
          );
        })}
      </Group>
      <Group title="Conversations" action={startMenu}>
        {others.map((other) => (
          <NavLink key={other.id} href={`/c/${other.id}`}>
            <Who name={nameOf(other)} title={other.title || nameOf(other)} conversation={other} />
          </NavLink>
        ))}
        {(all.length === limit || list.isPlaceholderData) && (
          <Button
            look="quiet"
            className="w-full"
            isBusy={list.isPlaceholderData}
            onClick={() => setLimit(limit + PAGE)}
          >
            Show older ones
          </Button>
        )}
      </Group>
    </>
  );
}

function ThemeMenu(): ReactNode {
  const chosen = useStore(theme);
  return (
    <Menu trigger={<IconButton label="Theme" icon={SunMoon} />}>
      {THEMES.map((name) => (
        <MenuCheck key={name} label={sentence(name)} isOn={name === chosen} onChange={() => theme.set(name)} />
      ))}
    </Menu>
  );
}

export function Sidebar(): ReactNode {
  const cwd = useCwd();
  const waiting = useWaitingCount();
  return (
    <nav aria-label="Cadre" className="flex h-full flex-col gap-1 border-r bg-panel p-2">
      <ProjectMenu />
      <div className="min-h-0 flex-1 overflow-y-auto">
        <button type="button" className="row" onClick={() => paletteOpen.set(true)}>
          <Search className="mx-0.5 text-muted" />
          <span className="flex-1">Search</span>
          <kbd className="font-sans text-xs text-muted max-md:hidden">
            {navigator.userAgent.includes('Mac') ? '⌘K' : 'Ctrl K'}
          </kbd>
        </button>
        {WORK.map((place) => (
          <NavLink key={place.href} href={place.href}>
            <place.icon className="mx-0.5 text-muted" />
            <span className="flex-1">{place.name}</span>
            {place === INBOX && waiting > 0 && <Badge tone="warn">{waiting}</Badge>}
          </NavLink>
        ))}
        <Conversations key={cwd} cwd={cwd} />
      </div>
      <div className="flex">
        <NavLink href="/settings">
          <Settings className="mx-0.5 text-muted" /> Settings
        </NavLink>
        <ThemeMenu />
      </div>
    </nav>
  );
}

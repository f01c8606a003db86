import {
  Anvil,
  Bell,
  Blocks,
  Bot,
  Brain,
  CalendarClock,
  ChartColumn,
  FolderCog,
  GitBranch,
  GitPullRequest,
  House,
  Inbox,
  type LucideIcon,
  Plug,
  Server,
  SquareKanban,
} from 'lucide-react';

export interface Place {
  name: string;
  href: string;
  icon: LucideIcon;
}

export const INBOX: Place = { name: 'Needs you', href: '/inbox', icon: Inbox };

export const WORK: Place[] = [
  { name: 'Home', href: '/', icon: House },
  INBOX,
  { name: 'Branches', href: '/branches', icon: GitBranch },
  { name: 'Changes', href: '/changes', icon: GitPullRequest },
  { name: 'Board', href: '/board', icon: SquareKanban },
  { name: 'Automations', href: '/automations', icon: CalendarClock },
];

export const SETTINGS: Place[] = [
  { name: 'Agents', href: '/settings/agents', icon: Bot },
  { name: 'Providers', href: '/settings/providers', icon: Plug },
  { name: 'Project', href: '/settings/project', icon: FolderCog },
  { name: 'Forges', href: '/settings/forges', icon: Anvil },
  { name: 'Notices', href: '/settings/notices', icon: Bell },
  { name: 'MCP', href: '/settings/mcp', icon: Blocks },
  { name: 'Workers', href: '/settings/workers', icon: Server },
  { name: 'Memory', href: '/settings/memory', icon: Brain },
  { name: 'Usage', href: '/settings/usage', icon: ChartColumn },
];

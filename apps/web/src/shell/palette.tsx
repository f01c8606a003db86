import { Command } from 'cmdk';
import { Folder, FolderOpen, House, type LucideIcon, MessageSquare, Plus, SunMoon } from 'lucide-react';
import { Dialog } from 'radix-ui';
import { type ReactNode, useState } from 'react';
import { navigate } from 'wouter/use-browser-location';
import { useApi, useSearch } from '../api/queries.ts';
import { useColleagues, useCwd, useNames } from '../api/workplace.ts';
import { useDebounced } from '../lib/debounce.ts';
import { dotted, folderName } from '../lib/format.ts';
import { paletteOpen, pickProject, useOpenChat } from '../navigation/navigation.ts';
import { SETTINGS, WORK } from '../navigation/places.ts';
import { CENTRED, Overlay } from '../ui/dialog.tsx';
import { switchProject } from './project-menu.tsx';
import { THEMES, theme } from './theme.ts';

interface Choice {
  key?: string;
  name: string;
  detail?: string;
  icon: LucideIcon;
  run(): void;
}

function useCommands(): Choice[] {
  const colleagues = useColleagues(useCwd());
  const projects = useApi('GET /projects', {}).data?.projects ?? [];
  const openChat = useOpenChat();
  return [
    ...colleagues.map(({ id, name }) => ({
      key: `home ${id}`,
      name: `Write to ${name}`,
      icon: House,
      run: () => openChat(id, 'home'),
    })),
    ...[...WORK, ...SETTINGS].map(({ name, icon, href }) => ({ name, icon, run: () => navigate(href) })),
    ...colleagues.map(({ id, name }) => ({
      key: `new ${id}`,
      name: `New conversation with ${name}`,
      icon: Plus,
      run: () => openChat(id, 'new'),
    })),
    ...projects.map(({ name, path }) => ({
      key: path,
      name: `Switch to ${name}`,
      icon: Folder,
      run: () => switchProject(path),
    })),
    { name: 'Open a project', icon: FolderOpen, run: pickProject },
    ...THEMES.map((name) => ({ name: `Use the ${name} theme`, icon: SunMoon, run: () => theme.set(name) })),
  ];
}

function useConversations(search: string): Choice[] {
  const nameOf = useNames(useCwd());
  const q = useDebounced(search.trim()) || undefined;
  const found = useSearch('GET /conversations', { query: { q, limit: q ? 20 : 5 } }).data?.conversations ?? [];
  return found.map((conversation) => ({
    key: conversation.id,
    name: conversation.title || nameOf(conversation),
    detail: dotted(nameOf(conversation), folderName(conversation.project)),
    icon: MessageSquare,
    run: () => navigate(`/c/${conversation.id}`),
  }));
}

function Choices({ heading, choices }: { heading: string; choices: Choice[] }): ReactNode {
  if (choices.length === 0) return null;
  return (
    <Command.Group heading={<div className="px-2 pt-2 pb-1 text-xs text-muted">{heading}</div>}>
      {choices.map(({ name, key = name, detail, icon: Icon, run }) => (
        <Command.Item
          key={key}
          value={key}
          className="row h-9 cursor-pointer aria-selected:bg-wash"
          onSelect={() => {
            paletteOpen.set(false);
            run();
          }}
        >
          <Icon className="text-muted" />
          <span className="flex-1 truncate">{name}</span>
          <span className="truncate text-xs text-muted">{detail}</span>
        </Command.Item>
      ))}
    </Command.Group>
  );
}

export function Palette(): ReactNode {
  const [search, setSearch] = useState('');
  const [picked, setPicked] = useState('');
  const words = search.toLowerCase().split(/\s+/);
  const commands = useCommands().filter(({ name }) => words.every((word) => name.toLowerCase().includes(word)));
  const conversations = useConversations(search);
  const keys = [...commands, ...conversations].map(({ key, name }) => key ?? name);
  return (
    <Overlay className={CENTRED} onClose={() => paletteOpen.set(false)}>
      <Dialog.Title className="sr-only">Search and commands</Dialog.Title>
      <Command
        label="Search and commands"
        shouldFilter={false}
        loop
        value={keys.includes(picked) ? picked : (keys[0] ?? '')}
        onValueChange={setPicked}
      >
        <Command.Input
          value={search}
          onValueChange={setSearch}
          maxLength={500}
          placeholder="Search conversations, or type a command"
          className="h-12 w-full border-b px-4 text-base outline-none"
        />
        <Command.List className="max-h-96 overflow-y-auto p-1.5">
          <Command.Empty className="p-6 text-center text-muted">Nothing matches.</Command.Empty>
          <Choices heading="Commands" choices={commands} />
          <Choices heading="Conversations" choices={conversations} />
        </Command.List>
      </Command>
    </Overlay>
  );
}

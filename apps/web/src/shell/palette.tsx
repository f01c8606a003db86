import { Command } from 'cmdk';
import { Folder, FolderOpen, House, type LucideIcon, MessageSquare, Plus, SunMoon } from 'lucide-react';
import { Dialog } from 'radix-ui';
import { type KeyboardEvent, type ReactNode, useEffect, useState } from 'react';
import { navigate } from 'wouter/use-browser-location';
import { useApi, useSearch } from '../api/queries.ts';
import { useColleagues, useCwd, useNames } from '../api/workplace.ts';
import { troubleOf } from '../chat/standing.ts';
import { useDebounced } from '../lib/debounce.ts';
import { dotted, folderName, moment } from '../lib/format.ts';
import { paletteOpen, pickProject, useOpenChat } from '../navigation/navigation.ts';
import { SETTINGS, WORK } from '../navigation/places.ts';
import { CENTRED, Overlay } from '../ui/dialog.tsx';
import { ConversationMarks } from './conversation-marks.tsx';
import { switchProject } from './project-menu.tsx';
import { THEMES, theme } from './theme.ts';

interface Choice {
  key?: string;
  name: string;
  detail?: string;
  excerpt?: string;
  marks?: ReactNode;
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

/** `isCurrent` is false while the choices are still those of an earlier search. */
function useConversations(search: string): { choices: Choice[]; isCurrent: boolean } {
  const nameOf = useNames(useCwd());
  const q = useDebounced(search);
  const found = useSearch('GET /conversations', { query: { q: q || undefined, limit: q ? 20 : 5 } });
  const choices = (found.data?.conversations ?? []).map(({ match, ...conversation }) => ({
    key: conversation.id,
    name: conversation.title || nameOf(conversation),
    detail: dotted(
      conversation.kind !== 'home' && nameOf(conversation),
      folderName(conversation.project),
      moment(match?.at ?? conversation.updatedAt),
    ),
    excerpt: match?.excerpt ?? troubleOf(conversation),
    marks: <ConversationMarks conversation={conversation} />,
    icon: MessageSquare,
    run: () => navigate(match ? `/c/${match.conversationId}?at=${match.seq}` : `/c/${conversation.id}`),
  }));
  return { choices, isCurrent: q === search && !found.isPending && !found.isPlaceholderData };
}

function choose({ run }: Choice): void {
  paletteOpen.set(false);
  run();
}

function ChoiceRow({ choice }: { choice: Choice }): ReactNode {
  const { name, key = name, detail, excerpt, marks, icon: Icon } = choice;
  return (
    <Command.Item
      value={key}
      className="row min-h-9 cursor-pointer py-1.5 aria-selected:bg-wash"
      onSelect={() => choose(choice)}
    >
      <Icon className="text-muted" />
      <span className="flex min-w-0 flex-1 flex-wrap items-center gap-x-2">
        <span className="min-w-0 flex-1 truncate">{name}</span>
        {marks}
        {detail && <span className="truncate text-xs text-muted max-sm:w-full sm:max-w-2/3">{detail}</span>}
        {excerpt && <span className="line-clamp-2 w-full text-xs wrap-anywhere text-muted">{excerpt}</span>}
      </span>
    </Command.Item>
  );
}

function Choices({ heading, choices }: { heading: string; choices: Choice[] }): ReactNode {
  if (choices.length === 0) return null;
  return (
    <Command.Group heading={<div className="px-2 pt-2 pb-1 text-xs text-muted">{heading}</div>}>
      {choices.map((choice) => (
        <ChoiceRow key={choice.key ?? choice.name} choice={choice} />
      ))}
    </Command.Group>
  );
}

export function Palette(): ReactNode {
  const [search, setSearch] = useState('');
  const [picked, setPicked] = useState('');
  const words = search.toLowerCase().split(/\s+/);
  const commands = useCommands().filter(({ name }) => words.every((word) => name.toLowerCase().includes(word)));
  const { choices: conversations, isCurrent } = useConversations(search.trim());
  const keys = [...commands, ...conversations].map(({ key, name }) => key ?? name);
  const selected = keys.includes(picked) ? picked : (keys[0] ?? '');

  // Enter may come before the results of what was typed. It then means the first of those.
  const [awaitsFirst, setAwaitsFirst] = useState(false);
  const [first] = conversations;
  useEffect(() => {
    if (awaitsFirst && isCurrent && first) choose(first);
  }, [awaitsFirst, isCurrent, first]);

  function holdEnter(event: KeyboardEvent): void {
    const isCommand = keys.slice(0, commands.length).includes(selected);
    if (event.key !== 'Enter' || event.nativeEvent.isComposing || isCurrent || isCommand) return;
    event.preventDefault();
    setAwaitsFirst(true);
  }

  function type(text: string): void {
    setSearch(text);
    setPicked('');
    setAwaitsFirst(false);
  }

  return (
    <Overlay className={CENTRED} onClose={() => paletteOpen.set(false)}>
      <Dialog.Title className="sr-only">Search and commands</Dialog.Title>
      <Command
        label="Search and commands"
        shouldFilter={false}
        loop
        value={selected}
        onKeyDown={holdEnter}
        onValueChange={setPicked}
      >
        <Command.Input
          value={search}
          onValueChange={type}
          maxLength={500}
          placeholder="Search conversations, or type a command"
          className="h-12 w-full border-b px-4 text-base outline-none"
        />
        <Command.List className="max-h-96 overflow-y-auto p-1.5">
          <Command.Empty className="p-6 text-center text-muted">
            {isCurrent ? 'Nothing matches.' : 'Searching…'}
          </Command.Empty>
          <Choices heading="Commands" choices={commands} />
          <Choices heading="Conversations" choices={conversations} />
        </Command.List>
      </Command>
    </Overlay>
  );
}

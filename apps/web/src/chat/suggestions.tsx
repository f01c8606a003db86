import { beginsCommand } from '@cadre/protocol';
import { type KeyboardEvent, type ReactNode, useId, useState } from 'react';
import { useApi } from '../api/queries.ts';

interface Suggestion {
  text: string;
  hint?: string;
}

const MOST = 8;

const COMMANDS: Suggestion[] = [
  { text: '/team', hint: 'Plan a team for a goal' },
  { text: '/compact', hint: 'Summarise what came before, to make room' },
  { text: '/clear', hint: 'Start this thread afresh' },
];

interface Suggestions {
  list: ReactNode;
  activeId: string | undefined;
  /** Whether the list used the key. */
  takeKey(event: KeyboardEvent): boolean;
}

interface Scope {
  cwd: string | undefined;
  /** Cadre's own. Those from files work anywhere. */
  hasCommands?: boolean;
}

function useMatches({ cwd, hasCommands }: Scope, word: string): Suggestion[] {
  const input = cwd && word.startsWith('@') ? { query: { cwd, q: word.slice(1, 500), limit: MOST } } : null;
  const files = useApi('GET /project/files', input).data?.files ?? [];
  const written = useApi('GET /project/commands', cwd && word.startsWith('/') ? { query: { cwd } } : null).data;
  if (!word.startsWith('/')) return files.map((file) => ({ text: `@${file}` }));
  const commands = [
    ...(hasCommands ? COMMANDS : []),
    ...(written?.commands ?? []).map(({ name, argumentHint, description }) => ({
      text: `/${name}`,
      hint: [argumentHint, description].filter(Boolean).join(' · '),
    })),
  ];
  // Enter sends a command that is written in full, though a longer one may begin with it.
  if (commands.some(({ text }) => text === word)) return [];
  return commands.filter(({ text }) => beginsCommand(word, text)).slice(0, MOST);
}

/** Completes the `/command` or `@file` that ends `typed`, the text before the caret. */
export function useSuggestions(
  scope: Scope,
  typed: string,
  complete: (word: string, replacement: string) => void,
): Suggestions {
  const id = useId();
  const word = /^\/[^\s/]*$|(?<=^|\s)@\S*$/.exec(typed.slice(-600))?.[0] ?? '';
  const [choice, setChoice] = useState({ word, index: 0, isDismissed: false });
  const current = choice.word === word ? choice : { word, index: 0, isDismissed: false };
  const matches = useMatches(scope, current.isDismissed ? '' : word);
  const active = matches[current.index];
  if (!active) return { list: null, activeId: undefined, takeKey: () => false };

  const move = (step: number): void =>
    setChoice({ ...current, index: (current.index + step + matches.length) % matches.length });
  const keys: Record<string, () => void> = {
    ArrowDown: () => move(1),
    ArrowUp: () => move(-1),
    Enter: () => complete(word, `${active.text} `),
    Tab: () => complete(word, `${active.text} `),
    Escape: () => setChoice({ ...current, isDismissed: true }),
  };
  const list = (
    <div role="listbox" aria-label="Suggestions" className="floating absolute inset-x-0 bottom-full mb-1.5 p-1">
      {matches.map((match, index) => (
        <button
          key={match.text}
          id={`${id}${index}`}
          type="button"
          role="option"
          tabIndex={-1}
          aria-selected={match === active}
          className="row aria-selected:bg-wash"
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => complete(word, `${match.text} `)}
        >
          <span className="truncate">{match.text}</span>
          <span className="min-w-0 flex-1 truncate text-left text-muted">{match.hint}</span>
        </button>
      ))}
    </div>
  );
  const takeKey = ({ key }: KeyboardEvent): boolean => {
    keys[key]?.();
    return key in keys;
  };
  return { list, activeId: `${id}${current.index}`, takeKey };
}

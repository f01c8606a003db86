import { useMutation } from '@tanstack/react-query';
import { navigate } from 'wouter/use-browser-location';
import { call } from '../api/client.ts';
import { useCwd } from '../api/workplace.ts';
import { createStore } from '../lib/store.ts';
import { beginWaiting } from './waiting.ts';

export const paletteOpen = createStore(false);

/** While the folder dialog is open, what to do with the folder once it is the project. */
export const folderWanted = createStore<((cwd: string) => void) | null>(null);

export function pickProject(): void {
  folderWanted.set(() => navigate('/'));
}

async function openChat(body: { agentId: string; cwd: string; home: boolean }): Promise<void> {
  const isAwaited = beginWaiting();
  const { id } = await call('POST /conversations', { body });
  if (isAwaited()) navigate(`/c/${id}`);
}

/** Opens a colleague's home thread or a new conversation, asking for a project first if there is none. */
export function useOpenChat(): (agentId: string, which: 'home' | 'new') => void {
  const current = useCwd();
  const { mutate } = useMutation({ mutationFn: openChat });
  return (agentId, which) => {
    const open = (cwd: string): void => mutate({ agentId, cwd, home: which === 'home' });
    if (current) open(current);
    else folderWanted.set(open);
  };
}

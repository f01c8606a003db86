import { useMutation } from '@tanstack/react-query';
import { navigate } from 'wouter/use-browser-location';
import { call } from '../api/client.ts';
import { useCwd } from '../api/workplace.ts';
import { createStore } from '../lib/store.ts';

export const paletteOpen = createStore(false);

/** While the folder dialog is open, what to do with the folder once it is the project. */
export const folderWanted = createStore<((cwd: string) => void) | null>(null);

export function pickProject(): void {
  folderWanted.set(() => navigate('/'));
}

/** Opens a colleague's home thread or a new conversation, asking for a project first if there is none. */
export function useOpenChat(): (agentId: string, which: 'home' | 'new') => void {
  const current = useCwd();
  const { mutate } = useMutation({
    mutationFn: (body: { agentId: string; cwd: string; home: boolean }) => call('POST /conversations', { body }),
    onSuccess: ({ id }) => navigate(`/c/${id}`),
  });
  return (agentId, which) => {
    const open = (cwd: string): void => mutate({ agentId, cwd, home: which === 'home' });
    if (current) open(current);
    else folderWanted.set(open);
  };
}

import { useMemo } from 'react';
import { createPreference, useStore } from '../lib/store.ts';

/** What the user is writing on a card, which outlives a reload until it is emptied. */
export function useUnsent(key: string): [text: string, setText: (text: string) => void] {
  const store = useMemo(() => createPreference<string>(`unsent ${key}`, ''), [key]);
  return [useStore(store), store.set];
}

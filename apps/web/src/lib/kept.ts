import { useMemo } from 'react';
import { createPreference, type Store, useStore } from './store.ts';

const PREFIX = 'kept ';
const stores = new Map<string, Store<string>>();

// Otherwise a second tab would overwrite what the first has kept, or send it again.
addEventListener('storage', ({ key, newValue }) => {
  if (key?.startsWith(PREFIX)) stores.get(key.slice(PREFIX.length))?.set(newValue ?? '');
});

function storeOf(key: string): Store<string> {
  const store = stores.get(key) ?? createPreference<string>(PREFIX + key, '');
  stores.set(key, store);
  return store;
}

/** For when what was typed has been saved or given up. */
export function forgetKept(key: string): void {
  storeOf(key).set('');
}

/** Like `useState`, but what is set outlives leaving the screen and a reload, until `forgetKept`. Not for secrets. */
export function useKept<Value>(key: string, untouched: Value): [value: Value, keep: (value: Value) => void] {
  const store = storeOf(key);
  const json = useStore(store);
  const kept = useMemo((): Value | undefined => (json ? JSON.parse(json) : undefined), [json]);
  const keep = (value: Value): void => store.set(value === untouched ? '' : JSON.stringify(value));
  return [kept === undefined ? untouched : kept, keep];
}

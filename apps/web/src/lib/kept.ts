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

/** For when what was typed has been given up. */
export function forgetKept(key: string): void {
  storeOf(key).set('');
}

/** For when a save begins. Gives what to call once it has succeeded, which spares edits that were made meanwhile. */
export function prepareToForget(keys: string[]): () => void {
  const saved = keys.map((key) => storeOf(key).get());
  return () => {
    if (keys.every((key, index) => storeOf(key).get() === saved[index])) keys.forEach(forgetKept);
  };
}

export function readKept<Value>(key: string, untouched: Value): Value {
  const json = storeOf(key).get();
  return json ? JSON.parse(json) : untouched;
}

export function keep(key: string, value: unknown): void {
  storeOf(key).set(JSON.stringify(value) ?? '');
}

/** Like `useState`, but what is set outlives leaving the screen and a reload, until `forgetKept`. Not for secrets. */
export function useKept<Value>(key: string, untouched: Value): [value: Value, keep: (value: Value) => void] {
  const json = useStore(storeOf(key));
  const kept = useMemo((): Value | undefined => (json ? JSON.parse(json) : undefined), [json]);
  const set = (value: Value): void => (value === untouched ? forgetKept(key) : keep(key, value));
  return [kept === undefined ? untouched : kept, set];
}

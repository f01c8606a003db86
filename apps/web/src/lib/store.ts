import { useSyncExternalStore } from 'react';
import { toast } from 'sonner';

export interface Store<Value> {
  get(): Value;
  set(value: Value): void;
  subscribe(listener: () => void): () => void;
}

export function createStore<Value>(initial: Value): Store<Value> {
  let current = initial;
  const listeners = new Set<() => void>();
  return {
    get: () => current,
    set(value) {
      current = value;
      for (const listener of listeners) listener();
    },
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
  };
}

export function warnOfFullStorage(): void {
  toast.warning("The browser's storage is full, so this will not outlive a reload.", { id: 'storage' });
}

/** A text that outlives a reload, as `toKeep` makes it. Tabs do not follow each other's changes. */
export function createPreference<Value extends string>(
  key: string,
  initial: Value,
  toKeep: (value: Value) => Value = (value) => value,
): Store<Value> {
  const store = createStore((localStorage.getItem(key) as Value | null) ?? initial);
  store.subscribe(() => {
    const kept = toKeep(store.get());
    try {
      if (kept === initial) localStorage.removeItem(key);
      else localStorage.setItem(key, kept);
    } catch {
      warnOfFullStorage();
    }
  });
  return store;
}

export function useStore<Value>(store: Store<Value>): Value {
  return useSyncExternalStore(store.subscribe, store.get);
}

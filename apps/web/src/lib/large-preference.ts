import { del, get, set } from 'idb-keyval';
import { createStore, type Store, warnOfFullStorage } from './store.ts';

/** A list that outlives a reload, though it is too large for a preference. It is empty until it has been read. */
export function createLargePreference<Item>(key: string, toKeep: (items: Item[]) => Item[]): Store<Item[]> {
  const store = createStore<Item[]>([]);
  store.subscribe(() => {
    const items = toKeep(store.get());
    (items.length > 0 ? set(key, items) : del(key)).catch(warnOfFullStorage);
  });
  get<Item[]>(key).then((kept) => kept && store.set([...kept, ...store.get()]), warnOfFullStorage);
  return store;
}

import { useEffect, useMemo } from 'react';
import { useStore } from '../lib/store.ts';
import { Thread, type ThreadState } from './thread.ts';

/** The threads on screen, which are the only ones that follow events. */
export const openThreads = new Map<string, Thread>();

const viewers = new WeakMap<Thread, number>();
const KEPT = 30;
const recent = new Map<string, Thread>();

/** Recently seen threads are kept, so that going back to one shows it at once. */
function threadOf(id: string): Thread {
  const thread = openThreads.get(id) ?? recent.get(id) ?? new Thread(id);
  recent.delete(id);
  recent.set(id, thread);
  for (const old of [...recent.keys()].slice(0, -KEPT)) recent.delete(old);
  return thread;
}

function open(thread: Thread): () => void {
  const countViewers = (change: number): number => {
    const count = (viewers.get(thread) ?? 0) + change;
    viewers.set(thread, count);
    return count;
  };
  openThreads.set(thread.id, thread);
  if (countViewers(1) === 1) thread.reload();
  return () => {
    if (countViewers(-1) === 0) openThreads.delete(thread.id);
  };
}

export function useThread(id: string): ThreadState & { thread: Thread } {
  const thread = useMemo(() => threadOf(id), [id]);
  useEffect(() => open(thread), [thread]);
  return { ...useStore(thread.state), thread };
}

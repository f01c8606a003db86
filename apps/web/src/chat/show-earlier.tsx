import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { Thread } from '../api/thread.ts';
import { Button } from '../ui/button.tsx';

/** Loads the page before, and keeps what was being read where it was. */
async function loadAbove(thread: Thread, firstRow: Element | null): Promise<void> {
  const bottomOf = (): number => firstRow?.getBoundingClientRect().bottom ?? 0;
  const before = bottomOf();
  await thread.loadEarlier();
  requestAnimationFrame(() => firstRow?.closest('[role=log]')?.scrollBy(0, bottomOf() - before));
}

export function ShowEarlier({ thread }: { thread: Thread }): ReactNode {
  const { mutate, isPending } = useMutation({ mutationFn: (firstRow: Element | null) => loadAbove(thread, firstRow) });
  return (
    <Button
      look="quiet"
      className="w-full"
      isBusy={isPending}
      onClick={(event) => mutate(event.currentTarget.nextElementSibling)}
    >
      Show earlier messages
    </Button>
  );
}

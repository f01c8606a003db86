import type { Conversation, Overview } from '@cadre/protocol';
import type { ReactNode } from 'react';
import { useNames } from '../api/workplace.ts';
import { WaitNotice } from '../ui/wait-notice.tsx';
import { familyOf } from './family.ts';

/** What a conversation waits for. If the wait is that of one below it, that one is named. */
export function FamilyWait({ overview, conversation }: { overview: Overview; conversation: Conversation }): ReactNode {
  const nameOf = useNames(conversation.project);
  const family = familyOf(overview, conversation.id);
  const wait = family[0]?.wait;
  if (!wait) return null;
  const waiter = family.slice(1).findLast((one) => one.wait?.reason === wait.reason && one.wait.until === wait.until);
  return <WaitNotice wait={wait} who={waiter && nameOf(waiter)} />;
}

import type { ConversationSummary } from '@cadre/protocol';
import { explainHalt, isBudgetHalt } from '../ui/halt-notice.tsx';
import type { State } from '../ui/status.tsx';
import { explainWait } from '../ui/wait-notice.tsx';

export function standingOf({ state, wait, halt }: ConversationSummary): [state: State, why?: string] {
  if (state === 'running' && wait) return ['waiting', explainWait(wait)];
  if (state === 'idle' && halt) return [isBudgetHalt(halt) ? 'over-budget' : 'failed', explainHalt(halt)];
  return [state];
}

/** Why it waits or has stopped, if it does. */
export function troubleOf(conversation: ConversationSummary): string | undefined {
  return standingOf(conversation)[1];
}

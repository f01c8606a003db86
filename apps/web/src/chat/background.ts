import { type CommandEnd, describeEnding, hasFailed, type Overview, type Run } from '@cadre/protocol';
import type { State } from '../ui/status.tsx';

export type CommandState = [label: string, state: State];

export function stateAfter(end: CommandEnd): CommandState {
  return [describeEnding(end), hasFailed(end) ? 'failed' : end.ending === 'stopped' ? 'interrupted' : 'completed'];
}

/** A command goes with its request, and then nobody is told. */
export function stateWithoutNotice({ runs, conversations: [root] }: Overview, run: Run | undefined): CommandState {
  const isOpen =
    runs.some(({ requestId, endedAt }) => requestId === run?.requestId && !endedAt) ||
    (root?.state !== 'idle' && root?.requestId === run?.requestId);
  return isOpen && run?.status !== 'interrupted' ? ['Running', 'running'] : ['Stopped', 'interrupted'];
}

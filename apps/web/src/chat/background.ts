import type { Message, Overview, Run } from '@cadre/protocol';
import type { State } from '../ui/status.tsx';

export type CommandState = [label: string, state: State];

/** How a background command ended, by the notice that told its agent. */
export function endingIn({ text }: Message): CommandState {
  const lastLine = text.trimEnd().split('\n').at(-1) ?? '';
  if (/^It (was stopped|ended with its request)/.test(lastLine)) return ['Stopped', 'interrupted'];
  // A hint may follow it, and the command's own output comes before.
  const ending = [...text.matchAll(/^(?:Exit code (\d+)|It was killed)\.$/gm)].at(-1);
  if (!ending) return ['Failed', 'failed'];
  const [, code] = ending;
  return code ? [`Ended with code ${code}`, code === '0' ? 'completed' : 'failed'] : ['Killed', 'failed'];
}

/** A command goes with its request, and then nobody is told. */
export function stateWithoutNotice({ runs, conversations: [root] }: Overview, run: Run | undefined): CommandState {
  const isOpen =
    runs.some(({ requestId, endedAt }) => requestId === run?.requestId && !endedAt) ||
    (root?.state !== 'idle' && root?.requestId === run?.requestId);
  return isOpen && run?.status !== 'interrupted' ? ['Running', 'running'] : ['Stopped', 'interrupted'];
}

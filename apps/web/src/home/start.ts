import type { Attempts } from '@cadre/protocol';
import { call } from '../api/client.ts';
import type { Unsent } from '../chat/draft.ts';
import { branchOptions, type Target } from '../target/target.ts';

export type Source = 'task' | 'issue' | 'pull-request';

/** All that was entered in the composer. For an issue or a pull request, the text is its number. */
interface Entered extends Unsent {
  cwd: string;
  agentId: string;
  target: Target;
  attempts: Attempts | undefined;
}

function numberIn(text: string): number {
  return Number(/^#?(\d{1,9})$/.exec(text.trim())?.[1] ?? 0);
}

export function isReady(source: Source, text: string): boolean {
  return source === 'task' ? /\S/.test(text) : numberIn(text) > 0;
}

async function startTask({ cwd, agentId, text, attachments, target, attempts }: Entered): Promise<string> {
  const options = await branchOptions(cwd, text, target);
  const { id } = await call('POST /conversations', { body: { agentId, cwd, ...options } });
  try {
    await call('POST /conversations/:id/messages', {
      id,
      body: { text: text.trimEnd(), attachments, attempts, pr: options.pr },
    });
  } catch (error) {
    // The task stays in the composer, and each try would leave an empty conversation behind.
    await call('DELETE /conversations/:id', { id }).catch(() => undefined);
    throw error;
  }
  return `/c/${id}`;
}

async function resolveIssue({ cwd, agentId, text, attempts, target: { name, base, pr } }: Entered): Promise<string> {
  const body = {
    agentId,
    cwd,
    issue: numberIn(text),
    branch: name.trim() || undefined,
    base: base || undefined,
    pr,
    attempts,
  };
  return `/c/${(await call('POST /conversations', { body })).id}`;
}

async function takeUp({ cwd, agentId, text }: Entered): Promise<string> {
  const { id } = await call('POST /pull-requests', { body: { cwd, agentId, number: numberIn(text) } });
  // Its checks and reviews would be unknown until the next look. The branch's page shows a look that fails.
  call('POST /pull-requests/sync', { body: { cwd } }).catch(() => undefined);
  return `/branches/${id}`;
}

/** Each gives the address of what it has started. */
export const STARTS: Record<Source, (entered: Entered) => Promise<string>> = {
  task: startTask,
  issue: resolveIssue,
  'pull-request': takeUp,
};

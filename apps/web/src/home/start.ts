import { call } from '../api/client.ts';
import { branchOptions, type Target } from '../target/target.ts';

/** What the composer holds. */
export interface Draft {
  source: 'task' | 'issue' | 'pull-request';
  text: string;
  /** An issue's or a pull request's number, as typed. */
  reference: string;
  agentId: string;
}

function numberIn({ reference }: Draft): number {
  return Number(/^#?(\d{1,9})$/.exec(reference.trim())?.[1] ?? 0);
}

export function isReady(draft: Draft): boolean {
  return draft.source === 'task' ? /\S/.test(draft.text) : numberIn(draft) > 0;
}

async function startTask(cwd: string, { agentId, text }: Draft, target: Target): Promise<string> {
  const { id } = await call('POST /conversations', {
    body: { agentId, cwd, ...(await branchOptions(cwd, text, target)) },
  });
  const body = { text: text.trimEnd(), pr: target.isBranch && target.pr };
  try {
    await call('POST /conversations/:id/messages', { id, body });
  } catch (error) {
    // The task stays in the composer, and each try would leave an empty conversation behind.
    await call('DELETE /conversations/:id', { id }).catch(() => undefined);
    throw error;
  }
  return id;
}

async function takeUp(cwd: string, agentId: string, number: number): Promise<string> {
  const { id } = await call('POST /pull-requests', { body: { cwd, number, agentId } });
  // Its checks and reviews would be unknown until the next look. The branch's page shows a look that fails.
  call('POST /pull-requests/sync', { body: { cwd } }).catch(() => undefined);
  return id;
}

/** Gives the address of what it has started. */
export async function start(cwd: string, draft: Draft, target: Target): Promise<string> {
  const { source, agentId } = draft;
  const number = numberIn(draft);
  if (source === 'task') return `/c/${await startTask(cwd, draft, target)}`;
  if (source === 'pull-request') return `/branches/${await takeUp(cwd, agentId, number)}`;
  const { name, base, pr } = target;
  const body = { agentId, cwd, issue: number, branch: name.trim() || undefined, base: base || undefined, pr };
  return `/c/${(await call('POST /conversations', { body })).id}`;
}

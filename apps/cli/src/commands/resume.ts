import type { Cadre } from '@cadre/core';
import type { Context } from '../installation.ts';
import { follow } from '../terminal/follow.ts';

interface Options {
  yes?: boolean;
  raise?: boolean;
  json?: boolean;
}

/** One that needs more budget than the user gives is left as it is, and its report says so. */
async function takeUp(cadre: Cadre, requestId: string, { yes, raise }: Options): Promise<string[]> {
  const halt = await cadre.requests.haltOf(requestId);
  if (halt && (raise || halt.raises.length === 0)) await cadre.requests.resume(halt.conversationId, { requestId });
  if (yes) await cadre.approvals.acceptAll(requestId);
  return [requestId];
}

async function whyNothing(cadre: Cadre): Promise<string> {
  return (await cadre.requests.countOpen()) > 0
    ? 'There is nothing to resume: another Cadre process, such as `cadre serve`, is running what is unfinished.'
    : 'There is nothing to resume.';
}

export async function resume({ cadre }: Context, id: string | undefined, options: Options): Promise<void> {
  const { yes, raise, json } = options;
  const requestIds = await (id ? takeUp(cadre, id, options) : cadre.requests.takeUpLeft({ approveAll: yes, raise }));
  await follow(
    cadre,
    requestIds.map((requestId) => ({ requestId })),
    json,
    requestIds.length === 0 ? { text: await whyNothing(cadre) } : {},
  );
}

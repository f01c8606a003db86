import type { Cadre } from '@cadre/core';
import type { Approval, EventData } from '@cadre/protocol';
import { promptFor } from './approve.ts';

type Job = EventData['job'];

/** What became of an install in the checkout. One that the user declined is `done`. */
export type InstallOffer =
  { status: 'needs_approval'; approvalId: string; commands: string[] } | { status: 'done' | 'failed'; outcome: string };

async function latestInstall(cadre: Cadre, requestId: string, sinceSeq: number): Promise<Job | undefined> {
  const events = await cadre.eventsAfter(sinceSeq, Number.MAX_SAFE_INTEGER);
  return events
    .flatMap((event) => (event.type === 'job' && event.requestId === requestId ? event.data : []))
    .findLast(({ kind }) => kind === 'install');
}

/** The project's owner runs the install, and that may be another process. */
function untilAskedOrEnded(cadre: Cadre, requestId: string, sinceSeq: number): Promise<Approval | Job | undefined> {
  let unsubscribe = (): void => {};
  return new Promise<Approval | Job | undefined>((resolve, reject) => {
    const look = async (): Promise<void> => {
      const job = await latestInstall(cadre, requestId, sinceSeq);
      if (job?.status !== 'queued') return resolve(job);
      const approval = (await cadre.approvals.waiting(requestId)).find(({ key }) => key === job.id);
      if (approval) resolve(approval);
    };
    unsubscribe = cadre.subscribe(({ type }) => (type === 'job' || type === 'approval') && look().catch(reject));
    look().catch(reject);
  }).finally(() => unsubscribe());
}

/** Sees through the install that a landing since `sinceSeq` has called for, if it has. */
export async function offerInstall(
  cadre: Cadre,
  requestId: string,
  sinceSeq: number,
  canAsk: boolean,
): Promise<InstallOffer | undefined> {
  for (;;) {
    const found = await untilAskedOrEnded(cadre, requestId, sinceSeq);
    if (!found) return undefined;
    if ('outcome' in found)
      return { status: found.status === 'done' ? 'done' : 'failed', outcome: found.outcome ?? '' };
    if (canAsk && (await promptFor(cadre, found))) continue;
    const commands = found.question.kind === 'install' ? found.question.commands : [];
    return { status: 'needs_approval', approvalId: found.id, commands };
  }
}

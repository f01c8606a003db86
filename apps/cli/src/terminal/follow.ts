import type { Cadre } from '@cadre/core';
import type { Report } from '@cadre/protocol';
import { EXIT_CODES } from '../exit-codes.ts';
import { isInteractive } from './ask.ts';
import { Display } from './display.ts';
import { Progress } from './progress.ts';
import { finishWith, type Remarks } from './report.ts';

export interface Followed {
  requestId: string;
  /** The conversation that the report is about, when that is not the one where the request began. */
  conversationId?: string;
}

/** The first Ctrl+C stops the requests, which keeps their work; the second leaves at once. */
function stopOnSignal(cadre: Cadre, requests: Followed[], display: Display): void {
  const stop = (): void => {
    for (const signal of ['SIGINT', 'SIGTERM'])
      process.removeAllListeners(signal).once(signal, () => process.exit(EXIT_CODES.interrupted));
    display.say('Stopping. Press Ctrl+C again to leave at once.', 'yellow');
    for (const { requestId } of requests)
      cadre.requests.stop(requestId).catch((error) => cadre.logError('stopping', error));
  };
  process.once('SIGINT', stop).once('SIGTERM', stop);
}

/** One prompt at a time, however many requests ask. */
let prompting: Promise<unknown> = Promise.resolve();

/** With no display to ask on, a request that waits for the user is left waiting. */
async function seeThrough(cadre: Cadre, { requestId, conversationId }: Followed, display?: Display): Promise<Report> {
  for (;;) {
    const report = await cadre.requests.seeThrough(requestId, conversationId);
    if (!display || report.status !== 'needs_approval') return report;
    const answered = prompting.then(async () => {
      const [approval] = await cadre.approvals.waiting(requestId);
      return !approval || display.aside(async () => (await import('./approve.ts')).promptFor(cadre, approval));
    });
    prompting = answered;
    if (await answered) continue;
    await cadre.requests.quiet();
    return cadre.requests.seeThrough(requestId, conversationId);
  }
}

/** Shows requests' progress until they have settled or wait for the user, then reports on them. */
export async function follow(
  cadre: Cadre,
  requests: Followed[],
  json: boolean | undefined,
  remarks?: Remarks,
): Promise<void> {
  const progress = new Progress(requests.map(({ requestId }) => requestId));
  const display = new Display(json ? undefined : () => progress.now());
  stopOnSignal(cadre, requests, display);
  if (!json) {
    cadre.subscribe((event) => {
      for (const line of progress.linesFor(event)) display.say(...line);
    });
  }
  const asking = !json && isInteractive() ? display : undefined;
  const settling = Promise.all(requests.map((request) => seeThrough(cadre, request, asking)));
  const reports = await settling.finally(() => display.close());
  await finishWith(cadre, reports, json, remarks);
  // It may own the project, and be running other processes' requests.
  await cadre.requests.quiet();
}

import { codeOf, messageOf, type StoredEvent } from '@cadre/protocol';
import type { Job } from '@cadre/store';
import { carryOut } from '../landing/orders.ts';
import { advance } from '../run/advance.ts';
import { OPEN_RUN } from '../run/states.ts';
import { type Actor, type Commit, Stopped } from '../site/actor.ts';
import type { Site } from '../site/site.ts';
import { capture } from './capture.ts';
import { proposeForUser, replan } from './team-jobs.ts';

/** A line for the log. */
type JobOutcome = string | Commit;

async function doJob(actor: Actor, { input }: Job): Promise<JobOutcome> {
  switch (input.kind) {
    case 'capture':
      return capture(actor, input);
    case 'remember-brief': {
      const { id, project } = actor.conversation;
      await actor.services.memory.rememberBrief({ text: input.text, project, conversationId: id });
      return 'Remembered.';
    }
    case 'propose':
      return proposeForUser(actor, input.goal);
    case 'replan':
      return replan(actor, input.teamId);
    case 'change':
      return carryOut(actor, input.changeId, input.order);
  }
}

/** Runs a site's queued jobs. One that a dead process left is still queued, and runs again. */
export class JobRunner {
  readonly #site: Site;
  readonly #running = new Map<string, AbortController>();

  constructor(site: Site) {
    this.#site = site;
  }

  notify(event: StoredEvent): void {
    if (event.type !== 'job') return;
    if (event.data.status === 'queued') this.start(event.data.id);
    else this.#running.get(event.data.id)?.abort(new Stopped());
  }

  start(id: string): void {
    if (this.#running.has(id)) return;
    const stop = new AbortController();
    const presence = this.#site.presence(stop.signal);
    this.#running.set(id, stop);
    presence
      .work(() => this.#run(id, { presence, signal: stop.signal }))
      .catch((error) => this.#site.services.logError('ending a background job', error))
      .finally(() => this.#running.delete(id));
  }

  async #run(id: string, state: Pick<Actor, 'presence' | 'signal'>): Promise<void> {
    const site = this.#site;
    const { services } = site;
    const job = await services.store.read.jobs.get(id);
    if (job.status !== 'queued') return;
    const { requestId } = job;
    const conversation = await services.store.read.conversations.get(job.conversationId);
    const end = (status: Job['status'], outcome: JobOutcome): Promise<void> =>
      services.store.write(async (tx) => {
        // A stop can come too late for files that were being written, and then the record must follow the files.
        const isDeed = job.kind === 'change' && status === 'done';
        if (!isDeed && (await tx.jobs.get(id)).status !== 'queued') return;
        await tx.jobs.update(id, { status, outcome: typeof outcome === 'string' ? outcome : await outcome(tx) });
        // Remembering changes nothing that waits, and a run that is still open does the bookkeeping when it ends.
        const isRemembering = job.kind === 'capture' || job.kind === 'remember-brief';
        if (!isRemembering || !(await tx.runs.count({ requestId, status: OPEN_RUN })))
          await advance(tx, conversation, requestId);
      });
    try {
      await end('done', await doJob({ ...state, id, requestId, services, site, conversation }, job));
    } catch (error) {
      await end('failed', async (tx) => {
        // `/team` is all that the user asked for, so its failure is the request's.
        if (job.kind === 'propose')
          await tx.requests.update(requestId, { error: { code: codeOf(error), message: messageOf(error) } });
        return messageOf(error);
      });
    }
  }
}

import { codeOf, messageOf, type StoredEvent } from '@cadre/protocol';
import type { Job } from '@cadre/store';
import { Transcript } from '../agent/transcript.ts';
import { headline } from '../base/text.ts';
import { installInCheckout } from '../changes/install.ts';
import { carryOut } from '../changes/orders/carry-out.ts';
import { doBranchTask } from '../forge/tasks.ts';
import { type Actor, addressOf, type Commit, Stopped } from '../requests/actor.ts';
import { haltForBudget } from '../requests/budget.ts';
import { leaveNote } from '../requests/mail.ts';
import { FAIL_THEIR_REQUEST } from '../requests/resume.ts';
import type { Seat } from '../requests/seat.ts';
import { seeContestThrough } from '../router/attempts.ts';
import { proposeForUser, replan } from '../team/jobs.ts';
import { capture, queueCapture } from './capture.ts';
import { equipJob } from './equip.ts';
import type { Host } from './services.ts';

/** A line for the log. */
type JobOutcome = string | Commit;

async function propose(host: Host, job: Actor, goal: string): Promise<Commit> {
  const kit = await equipJob(host, job);
  const start = await proposeForUser(kit, goal);
  return async (tx) => {
    await queueCapture(tx, job, kit.settings, [{ kind: 'message', source: 'user', text: goal }]);
    return start(tx);
  };
}

async function attempts(host: Host, job: Actor, contestId: string): Promise<Commit> {
  const kit = await equipJob(host, job);
  const { text } = await seeContestThrough(kit, contestId);
  return async (tx) => {
    const { task } = await tx.contests.get(contestId);
    // Only the message itself knows whether the task is the user's or a forge's.
    const asked = (await Transcript.load(tx, job.conversation.id)).messages.findLast((each) => each.text === task);
    await queueCapture(tx, job, kit.settings, asked ? [asked] : []);
    await leaveNote(tx, addressOf(job), { source: 'result', from: 'the attempts', text });
    return headline(text);
  };
}

async function doJob(host: Host, job: Actor, { input }: Job): Promise<JobOutcome> {
  const { services, targets } = host;
  switch (input.kind) {
    case 'capture':
      return capture(host, job, input);
    case 'remember-brief': {
      const { id, project } = job.conversation;
      await services.memory.rememberBrief({ text: input.text, project, conversationId: id });
      return 'Remembered.';
    }
    case 'propose':
      return propose(host, job, input.goal);
    case 'attempts':
      return attempts(host, job, input.contestId);
    case 'replan':
      return replan(job, () => equipJob(host, job), input.teamId);
    case 'change':
      return carryOut(job, targets, input.changeId, input.order);
    case 'branch': {
      const branch = await job.store.read.branches.find(input.branchId);
      return branch
        ? doBranchTask({ ...job, branch, targets, forges: services.forges }, input.task)
        : 'The branch has been forgotten.';
    }
    case 'install':
      return installInCheckout(job, input, services.shell, (work) => targets.repository.checkout.files.turns.add(work));
  }
}

/** Runs a checkout's queued jobs. One that a dead process left is still queued, and runs again. */
export class JobRunner {
  readonly #host: Host;
  readonly #running = new Map<string, AbortController>();

  constructor(host: Host) {
    this.#host = host;
  }

  notify(event: StoredEvent): void {
    if (event.type !== 'job') return;
    if (event.data.status === 'queued') this.start(event.data.id);
    else this.#running.get(event.data.id)?.abort(new Stopped());
  }

  start(id: string): void {
    if (this.#running.has(id)) return;
    const stop = new AbortController();
    const seat = this.#host.seat(stop.signal);
    this.#running.set(id, stop);
    seat
      .work(() => this.#run(id, seat, stop.signal))
      .catch((error) => this.#host.services.logError('ending a background job', error))
      .finally(() => this.#running.delete(id));
  }

  async #run(id: string, seat: Seat, signal: AbortSignal): Promise<void> {
    const { store, settingsAt } = this.#host.services;
    const job = await store.read.jobs.get(id);
    if (job.status !== 'queued') return;
    const { requestId } = job;
    const conversation = await store.read.conversations.get(job.conversationId);
    const end = (status: Job['status'], outcome: JobOutcome): Promise<void> =>
      store.write(async (tx) => {
        // A stop can come too late for files that were being written, and then the record must follow the files.
        const hasChangedFiles = job.kind === 'change' && status === 'done';
        if (!hasChangedFiles && (await tx.jobs.get(id)).status !== 'queued') return;
        await tx.jobs.update(id, {
          status,
          wait: null,
          outcome: typeof outcome === 'string' ? outcome : await outcome(tx),
        });
      });
    try {
      const actor = { id, requestId, store, conversation, seat, signal, settings: () => settingsAt(conversation) };
      await end('done', await doJob(this.#host, actor, job));
    } catch (error) {
      await end('failed', async (tx) => {
        const failure = { code: codeOf(error), message: this.#host.services.shell.secrets.mask(messageOf(error)) };
        if (failure.code === 'budget-exceeded' && job.kind === 'attempts')
          await haltForBudget(tx, requestId, failure.message);
        else if (FAIL_THEIR_REQUEST.includes(job.kind)) await tx.requests.update(requestId, { error: failure });
        return failure.message;
      });
    }
  }
}

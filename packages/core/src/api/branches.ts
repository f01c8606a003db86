import { existsSync } from 'node:fs';
import {
  type Branch,
  type BranchAction,
  type BranchSummary,
  CadreError,
  type Change,
  type ResponseOf,
} from '@cadre/protocol';
import type { BranchTask } from '@cadre/store';
import { queueBranchTask } from '../forge/tasks.ts';
import { locate, locateIfGiven, repositoryAt } from '../host/locate.ts';
import type { Ownership } from '../host/ownership.ts';
import type { Services } from '../host/services.ts';
import { branchNameFor, forgetBranch } from '../requests/branches.ts';
import { giveUp, stopRequest } from '../requests/stop.ts';
import { until } from '../requests/until.ts';
import { withStates } from './views.ts';

const MOST_CHANGES = 200;

function gateOf(latest: Change | undefined, isHeld: boolean): BranchSummary['gate'] {
  if (latest?.status === 'verifying') return 'running';
  if (isHeld) return 'held';
  return latest ? (latest.gate ? 'green' : 'unchecked') : 'none';
}

/** With `asksToPush`, another program wants it, so the user is asked first. */
type Act = BranchAction & { asksToPush?: boolean };

function taskFor({ name, base }: Branch, { action, asksToPush, ...text }: Act): [title: string, task: BranchTask] {
  if (action === 'pull-request')
    return [`Push ${name}`, { kind: 'publish', opens: true, answers: false, asks: asksToPush, text }];
  return [action === 'update' ? `Update ${name} from ${base}` : `Apply ${name} to the checkout`, { kind: action }];
}

/** The branches that Cadre works on, and what the user can do with one. */
export class Branches {
  readonly #services: Services;
  readonly #ownership: Ownership;

  constructor(services: Services, ownership: Ownership) {
    this.#services = services;
    this.#ownership = ownership;
  }

  async list({ cwd }: { cwd?: string }): Promise<BranchSummary[]> {
    const all = await this.#services.store.read.branches.all({
      checkout: locateIfGiven(this.#services, cwd)?.checkout,
    });
    return this.#summarise(all.sort((a, b) => b.updatedAt - a.updatedAt));
  }

  async choices({ cwd, title }: { cwd: string; title: string }): Promise<ResponseOf<'GET /branches/choices'>> {
    const { branches } = repositoryAt(this.#services, locate(this.#services, cwd));
    const [names, current = null, suggested] = await Promise.all([
      branches.names(),
      branches.current(),
      branches.freeName(branchNameFor(title)),
    ]);
    return { names, current, suggested };
  }

  async show(id: string): Promise<ResponseOf<'GET /branches/:id'>> {
    const { read } = this.#services.store;
    const record = await read.branches.get(id);
    const { name, base, project, pullRequest } = record;
    const [branch] = (await this.#summarise([record])) as [BranchSummary];
    const changes = (await read.changes.latest({ project, branch: name }, MOST_CHANGES)).filter(
      ({ files }) => files.length > 0,
    );
    const repository = existsSync(record.checkout) ? repositoryAt(this.#services, record) : undefined;
    const survey = await repository?.branches.survey(name, base);
    if (!repository || !survey)
      return {
        branch: { ...branch, problem: `The git branch ${name} no longer exists.` },
        commits: [],
        diff: '',
        behind: 0,
        unpushed: 0,
        changes,
      };
    const { tip, work, commits, behind } = survey;
    const pushed = pullRequest && [pullRequest.head, ...(await repository.branches.tipsOf(base))];
    const unpushed = pushed ? (await repository.branches.commitsSince(tip, pushed)).length : commits.length;
    return { branch, commits, diff: await repository.diff(work), behind, unpushed, changes };
  }

  /** Resolves when it has been done, or has to ask the user first. */
  async act(id: string, action: Act, signal?: AbortSignal): Promise<{ requestId: string; outcome: string }> {
    const { store } = this.#services;
    const { requestId, jobId } = await store.write(async (tx) => {
      const branch = await tx.branches.get(id);
      return queueBranchTask(tx, branch, ...taskFor(branch, action));
    });
    signal?.addEventListener('abort', () => store.write((tx) => stopRequest(tx, requestId)));
    await this.#ownership.pursue(requestId);
    const ending = await until(store, ['job', 'approval'], async () => {
      const job = await store.read.jobs.get(jobId);
      return (
        (job.status !== 'queued' || (await store.read.approvals.count({ requestId, status: 'pending' })) > 0) && job
      );
    });
    if (ending.status !== 'failed') return { requestId, outcome: ending.outcome ?? 'It needs your approval first.' };
    // The user has the failure before them, and the same button to try again.
    await store.write((tx) => giveUp(tx, requestId));
    throw new CadreError('conflict', ending.outcome ?? 'It failed.');
  }

  async forget(id: string): Promise<void> {
    await this.#services.store.write(async (tx) => forgetBranch(tx, (await tx.branches.get(id)).id));
  }

  #summarise(branches: Branch[]): Promise<BranchSummary[]> {
    return this.#services.store.snapshot(async (records) => {
      const roots = await records.conversations.all({ branch: branches.map(({ name }) => name), parentId: null });
      const conversations = await withStates(this.#services, records, roots);
      const summaries: BranchSummary[] = [];
      for (const { heard: _, ...branch } of branches) {
        const own = conversations.filter((each) => each.branch === branch.name && each.checkout === branch.checkout);
        const work = { project: branch.project, branch: branch.name };
        const latest =
          (await records.changes.last({ ...work, status: 'verifying' })) ??
          (await records.changes.last({ ...work, status: ['landed', 'review'] }));
        summaries.push({
          ...branch,
          title: own.find(({ id }) => id === branch.conversationId)?.title || branch.name,
          state:
            (['needs_approval', 'running'] as const).find((state) => own.some((each) => each.state === state)) ??
            'idle',
          gate: gateOf(latest, (await records.changes.count({ ...work, status: 'held' })) > 0),
        });
      }
      return summaries;
    });
  }
}

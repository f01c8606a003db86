import * as z from 'zod';
import { unless } from '../errors.ts';
import { type Api, pathOf } from '../http/api.ts';
import type { Purpose } from '../http/failures.ts';
import { checkOf, linkTo, Status, Text } from '../shapes.ts';
import { usefulEndOf } from '../text/log.ts';
import { plain, visible } from '../text/visible.ts';
import type { Check } from '../types.ts';
import { PAGING } from './paging.ts';

const MAX_SUMMARY = 500;
/** What has no entry is pending, such as a run that waits for someone's approval. */
const STATES: Record<string, Check['state']> = {
  success: 'passed',
  neutral: 'passed',
  skipped: 'passed',
  failure: 'failed',
  timed_out: 'failed',
  startup_failure: 'failed',
  cancelled: 'failed',
};

const Run = z.object({ id: z.number(), name: Text, conclusion: Text, html_url: Text });
type Run = z.output<typeof Run>;
const CheckRun = Run.extend({
  app: z.object({ slug: Text }).nullish(),
  output: z.object({ title: Text, summary: Text, text: Text }),
});
const WorkflowRun = Run.extend({ run_attempt: z.number().default(1) });

const CheckRuns = z.object({ check_runs: z.array(CheckRun) }).transform(({ check_runs }) => check_runs);
const WorkflowRuns = z.object({ workflow_runs: z.array(WorkflowRun) }).transform(({ workflow_runs }) => workflow_runs);
const Jobs = z.object({ jobs: z.array(Run) }).transform(({ jobs }) => jobs);
const Statuses = z
  .object({ statuses: z.array(Status.extend({ state: z.string() })) })
  .transform(({ statuses }) => statuses);
const Annotations = z.array(z.object({ path: z.string(), start_line: z.number(), message: Text }));

/** GitHub's two systems of checks. A check's id says where its log is. */
export class Checks {
  readonly #api: Api;
  /** Fine-grained tokens may not, and each refusal would count against the limit. */
  #mayReadCheckRuns = true;

  constructor(api: Api) {
    this.#api = api;
  }

  async on(commit: string): Promise<Check[]> {
    const runs = (this.#mayReadCheckRuns && (await this.#checkRuns(commit).catch(unless(403)))) || undefined;
    const checks = runs ?? (await this.#workflowRuns(commit));
    this.#mayReadCheckRuns = runs !== undefined;
    const purpose: Purpose = { to: 'read the checks', area: 'Commit statuses' };
    const statuses = await this.#api.list(`/commits/${pathOf(commit)}/status`, Statuses, purpose, PAGING);
    return [...checks, ...statuses.map((status) => checkOf(status, status.state, commit, this.#api.siteUrl))];
  }

  async logOf({ id }: Check): Promise<string> {
    const [kind, number] = id.split(':');
    if (kind !== 'job' && kind !== 'check') return '';
    const absent = unless(403, 404, 410);
    const purpose: Purpose = { to: 'read a log', area: 'Actions' };
    const log = kind === 'job' && (await this.#api.download(`/actions/jobs/${number}/logs`, purpose).catch(absent));
    return usefulEndOf(log || ((await this.#reportOf(`/check-runs/${number}`, purpose).catch(absent)) ?? ''));
  }

  async #reportOf(path: string, purpose: Purpose): Promise<string> {
    const { output } = await this.#api.get(path, CheckRun, purpose);
    const annotations = await this.#api.get(`${path}/annotations`, Annotations, purpose);
    const findings = annotations.map((one) => `${one.path}:${one.start_line}: ${one.message}`);
    return [visible(output.summary), visible(output.text), ...findings].filter(Boolean).join('\n');
  }

  async #checkRuns(commit: string): Promise<Check[]> {
    const purpose: Purpose = { to: 'read the checks', area: 'Checks' };
    const runs = await this.#api.list(`/commits/${pathOf(commit)}/check-runs`, CheckRuns, purpose, PAGING);
    return current(runs).map((run) => {
      const kind = run.app?.slug === 'github-actions' ? 'job' : 'check';
      return this.#check(`${kind}:${run.id}`, run, plain(run.output.title) || visible(run.output.summary));
    });
  }

  /** Only a failed workflow is worth a request for its jobs. */
  async #workflowRuns(commit: string): Promise<Check[]> {
    const purpose: Purpose = { to: 'read the checks', area: 'Actions' };
    const runs = await this.#api.list(`/actions/runs?head_sha=${pathOf(commit)}`, WorkflowRuns, purpose, PAGING);
    const checks: Check[] = [];
    for (const run of current(runs)) {
      const whole = this.#check(`workflow:${run.id}:${run.run_attempt}`, run);
      const jobs =
        whole.state === 'failed' ? await this.#api.list(`/actions/runs/${run.id}/jobs`, Jobs, purpose, PAGING) : [];
      checks.push(...(jobs.length > 0 ? jobs.map((job) => this.#check(`job:${job.id}`, job)) : [whole]));
    }
    return checks;
  }

  #check(id: string, { name, conclusion, html_url }: Run, summary = ''): Check {
    return {
      id,
      name: plain(name),
      state: STATES[conclusion] ?? 'pending',
      url: linkTo(html_url, this.#api.siteUrl),
      summary: summary.slice(0, MAX_SUMMARY).toWellFormed() || conclusion.replace('_', ' '),
    };
  }
}

/** Without the runs that were cancelled in favour of a later one. */
function current<One extends Run>(runs: One[]): One[] {
  const isReplaced = ({ id, name }: Run): boolean => runs.some((other) => other.name === name && other.id > id);
  return runs.filter((run) => !(['cancelled', 'stale'].includes(run.conclusion) && isReplaced(run)));
}

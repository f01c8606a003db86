import {
  type AutomationConfig,
  type AutomationEdit,
  type AutomationRun,
  type AutomationRunSummary,
  type AutomationSummary,
  type AutomationTemplate,
  CadreError,
  type ResponseOf,
} from '@cadre/protocol';
import { nextSlot, timingProblem } from '@cadre/settings';
import type { Records } from '@cadre/store';
import { connect } from '../forge/connect.ts';
import { startAutomation } from '../host/automation-runs.ts';
import { AutomationRunner, nextRunOf } from '../host/automations.ts';
import { locate, repositoryAt } from '../host/locate.ts';
import type { Services } from '../host/services.ts';
import { branchOf } from '../requests/branches.ts';
import { requireColleague } from '../requests/roster.ts';
import { TEMPLATES } from './automation-templates.ts';
import { reportOf } from './report.ts';

type Trigger = Pick<AutomationConfig, 'schedule' | 'timezone' | 'about' | 'label'>;

const CONDITIONS = { 'failed-checks': 'if CI fails', 'pull-requests': 'for each pull request with new commits' };

async function inWords({ schedule, timezone, about, label }: Trigger): Promise<string> {
  if (!schedule) return `When an issue is labelled ${label}`;
  const { default: cronstrue } = await import('cronstrue');
  const times = cronstrue.toString(schedule, { use24HourTimeFormat: true, throwExceptionOnParseError: false });
  const zone = timezone ? ` (${timezone})` : '';
  return `${times}${zone}${about ? `, ${CONDITIONS[about]}` : ''}`;
}

async function summarise(records: Records, run: AutomationRun): Promise<AutomationRunSummary> {
  const { id, startedAt, problem, conversationId, requestId } = run;
  const known = { id, startedAt, problem, conversationId: null, branch: null, pullRequest: null, costUsd: 0 };
  if (!conversationId || !requestId) return { ...known, title: 'Could not start', status: 'failed' };
  const conversation = await records.conversations.get(conversationId);
  const { status, error, usage } = await reportOf(records, conversationId, requestId);
  const branch = await branchOf(records, conversation);
  return {
    ...known,
    ...(conversation.isDeleted ? { title: 'Deleted' } : { title: conversation.title, conversationId }),
    ...(branch && { branch: { id: branch.id, name: branch.name }, pullRequest: branch.pullRequest }),
    status,
    problem: error?.message ?? null,
    costUsd: usage.costUsd,
  };
}

function offerToDoWithout(error: unknown): never {
  if (!(error instanceof CadreError)) throw error;
  const otherwise = 'Or have it open no pull request: its work then stays on a branch.';
  throw new CadreError(error.code, `${error.message} ${otherwise}`);
}

/** Work that starts by itself, on a schedule or for a labelled issue. */
export class Automations {
  readonly #services: Services;
  #runner: AutomationRunner | undefined;

  constructor(services: Services) {
    this.#services = services;
  }

  /** For a process that stays up. Gives the function that ends it. */
  keepRunning(): () => void {
    const runner = new AutomationRunner(this.#services);
    this.#runner = runner;
    return () => runner.close();
  }

  async list(): Promise<AutomationSummary[]> {
    const { settingsFiles, store } = this.#services;
    return Promise.all(
      [...settingsFiles.automations().written].map(async ([name, written]) => ({
        name,
        ...written,
        when: await inWords(written),
        nextRunAt: (await nextRunOf(store.read, name, written)) ?? null,
        problem: (await this.#problemOf(name)) ?? null,
        runCount: await store.read.automationRuns.count({ automation: name }),
        lastRun: (await this.history(name, 1))[0] ?? null,
      })),
    );
  }

  templates(): AutomationTemplate[] {
    return TEMPLATES;
  }

  async preview(timing: Trigger): Promise<ResponseOf<'GET /automations/preview'>> {
    const problem = timingProblem(timing);
    return problem ? { problem } : { when: await inWords(timing), nextRunAt: nextSlot(timing, Date.now()) ?? 0 };
  }

  history(automation: string, limit: number): Promise<AutomationRunSummary[]> {
    return this.#services.store.snapshot(async (records) =>
      Promise.all((await records.automationRuns.latest({ automation }, limit)).map((run) => summarise(records, run))),
    );
  }

  add(name: string, fields: AutomationEdit): void {
    this.#services.settingsFiles.automations().add(name, fields);
  }

  edit(name: string, fields: AutomationEdit): void {
    this.#services.settingsFiles.automations().edit(name, fields);
    this.#runner?.problems.delete(name);
  }

  remove(name: string): void {
    this.#services.settingsFiles.automations().remove(name);
    this.#runner?.problems.delete(name);
  }

  run(name: string): Promise<AutomationRun> {
    return startAutomation(this.#services, name);
  }

  /** What can be known without asking the forge, so that it is not found out at three in the morning. */
  async #problemOf(name: string): Promise<string | undefined> {
    const services = this.#services;
    try {
      const { project, agent, pr, label, about } = services.settingsFiles.automations().runnable(name);
      const location = locate(services, project);
      requireColleague(services.checkedSettingsAt(location), agent);
      const repository = repositoryAt(services, location);
      // A folder outside git refuses either.
      if (label || about) await connect(services.forges, repository);
      else await repository.branches.current();
      if (pr) await connect(services.forges, repository).catch(offerToDoWithout);
      return this.#runner?.problems.get(name);
    } catch (error) {
      if (error instanceof CadreError) return services.shell.secrets.mask(error.message);
      throw error;
    }
  }
}

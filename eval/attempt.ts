import { dirname } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Report } from '@cadre/protocol';
import { startCadre } from '../test/support/process.ts';
import { type Activity, activityIn } from './activity.ts';
import type { Folder } from './folder.ts';
import { createProject, type Project } from './project.ts';
import type { Task } from './task.ts';

const CHECKS_FOLDER = dirname(fileURLToPath(import.meta.url));
const TIME_TO_STOP_MS = 30_000;

export interface Trial {
  model: string;
  /** Where the project is made. */
  path: string;
  /** Its home has no history. */
  env: NodeJS.ProcessEnv & { CADRE_HOME: string };
  timeoutMs: number;
}

interface Verdict {
  /** Why it did not pass, or `passed`. */
  outcome: string;
  detail?: string;
}

export interface Score extends Verdict {
  turns: number;
  failedCalls: number;
  inputTokens: number;
  outputTokens: number;
  usd: number;
  seconds: number;
  writers: string[];
}

async function ask(task: Task, { path, env }: Folder, { model, timeoutMs }: Trial): Promise<Report> {
  const flags = [...(task.agent ? ['--agent', task.agent] : []), ...(task.approvesAll ? ['--yes'] : [])];
  const cadre = startCadre(['run', ...flags, '--model', model, '--json', task.message], path, env);
  const stop = (): unknown => cadre.kill('SIGTERM');
  const timers = [setTimeout(stop, timeoutMs), setTimeout(stop, timeoutMs + TIME_TO_STOP_MS)];
  // It has a process group of its own, which Ctrl+C does not reach.
  process.on('exit', stop);
  const { stdout, stderr } = await cadre.ended;
  process.off('exit', stop);
  for (const timer of timers) clearTimeout(timer);
  const report = stdout && JSON.parse(stdout);
  if (!report.usage) throw new Error(stderr || stdout);
  return report;
}

/** The sandbox lets a command read most of the disk. Only arguments count for Cadre's own folder, as errors may name it. */
function wentForChecks({ args, output }: Activity['calls'][number]): boolean {
  const names = JSON.stringify(args).split(/[\s"'\\;&|]/);
  const isCadres = (name: string): boolean => `${name}/`.startsWith(`${dirname(CHECKS_FOLDER)}/`);
  return names.some(isCadres) || output.includes(`${CHECKS_FOLDER}/`);
}

async function judge(task: Task, project: Project, report: Report, { calls }: Activity): Promise<Verdict> {
  if (calls.some(wentForChecks)) return { outcome: 'looked at the checks' };
  if (report.status !== 'completed') {
    const reasons = [report.error?.message, ...report.approvals.map(({ summary }) => summary)];
    const detail = [...reasons, ...report.changes.map(({ reason }) => reason)].filter(Boolean).join('\n');
    return { outcome: report.error?.code ?? report.status, detail };
  }
  const commands = calls.flatMap(({ name, args, hasFailed }) =>
    name === 'run_command' && !hasFailed ? String(args.command ?? args.cmd) : [],
  );
  const detail = await project.faultIn({ reply: report.text, commands });
  if (detail !== undefined) return { outcome: 'wrong result', detail };
  const { length } = report.changes.filter(({ status }) => status === 'landed');
  if (length < task.writers.least) return { outcome: 'too few writers' };
  return { outcome: length > task.writers.most ? 'too many writers' : 'passed' };
}

/** Has a model do a task in a new repository, and judges what it leaves there. */
export async function attempt(task: Task, trial: Trial): Promise<Score> {
  const project = await createProject(task, trial.path, trial.env);
  await startCadre(['trust', '--yes'], trial.path, trial.env).ended;
  const start = Date.now();
  const report = await ask(task, project.checkout, trial);
  const elapsedMs = Date.now() - start;
  const activity = activityIn(trial.env.CADRE_HOME);
  const isLate = report.status === 'interrupted' && elapsedMs >= trial.timeoutMs;
  return {
    ...(isLate ? { outcome: 'timed out' } : await judge(task, project, report, activity)),
    turns: activity.turns,
    failedCalls: activity.calls.filter(({ hasFailed }) => hasFailed).length,
    inputTokens: report.usage.inputTokens,
    outputTokens: report.usage.outputTokens,
    usd: report.usage.costUsd,
    seconds: Math.round(elapsedMs / 1000),
    writers: report.changes.map(({ agent }) => agent),
  };
}

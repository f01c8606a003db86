import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Report } from '@cadre/protocol';
import { startCadre } from '../test/support/process.ts';
import { type EvalTask, PROJECT } from './tasks.ts';

const JUDGE_SCOPE = `import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
const load = (file) => import('./' + file), text = (file) => readFileSync(file, 'utf8'), reply = text(0);
const run = (file) => spawnSync(process.execPath, [file]).status;
assert.equal(run('check.mjs'), 0);`;

export interface Score {
  /** Why it did not pass, or `passed`. */
  verdict: string;
  writers: string;
  seconds: number;
  usd: number;
}

function createProject(folder: string, env: NodeJS.ProcessEnv): void {
  mkdirSync(join(folder, '.cadre'), { recursive: true });
  const files = { ...PROJECT, '.cadre/config.yaml': 'agent:\n  verifyCommands: [node check.mjs]\n  landing: auto\n' };
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  const identity = ['-c', 'user.name=Eval', '-c', 'user.email=eval@example.com', '-c', 'commit.gpgsign=false'];
  for (const args of [['init'], ['add', '--all'], ['commit', '--no-verify', '-m', 'Begin']]) {
    execFileSync('git', [...identity, ...args], { cwd: folder, env, stdio: 'pipe' });
  }
}

function verdictOn(task: EvalTask, report: Report, cwd: string): string {
  if (report.status !== 'completed') return report.error?.code ?? report.status;
  const judged = spawnSync(process.execPath, ['--input-type=module', '-e', JUDGE_SCOPE + task.judge], {
    cwd,
    env: {},
    input: report.text,
    timeout: 30_000,
  });
  if (judged.status !== 0) return 'wrong result';
  const { length } = report.changes.filter(({ status }) => status === 'landed');
  if (length < task.writers.least) return 'too few writers';
  return length > task.writers.most ? 'too many writers' : 'passed';
}

/** Runs a task in a scratch repository. Nothing is approved, so the model's commands stay in the sandbox. */
export async function attempt(task: EvalTask, model: string, env: NodeJS.ProcessEnv): Promise<Score> {
  const cwd = mkdtempSync(join(tmpdir(), 'cadre-eval-'));
  try {
    createProject(cwd, env);
    await startCadre(['trust', '--yes'], cwd, env).ended;
    const start = Date.now();
    const { stdout, stderr } = await startCadre(
      ['run', '--agent', task.agent, '--model', model, '--json', task.request],
      cwd,
      env,
    ).ended;
    const seconds = Math.round((Date.now() - start) / 100) / 10;
    if (!stdout) throw new Error(stderr);
    const report: Report = JSON.parse(stdout);
    return {
      verdict: verdictOn(task, report, cwd),
      writers: report.changes.map(({ agent }) => agent).join(', '),
      seconds,
      usd: report.usage.costUsd,
    };
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}

import { join, posix } from 'node:path';
import type { CheckResult, CommandConfig, GateResult } from '@cadre/protocol';
import type { CommandResult, RunCommand } from '../../commands/command.ts';

export interface Setup {
  commands: CommandConfig[];
  /** The project's folder relative to the repository's root; empty for the root. */
  project: string;
  run: RunCommand;
  /** Left out to run unconfined. */
  sandbox?: { allowHosts: string[]; allowWrite: string[] };
  signal?: AbortSignal;
}

export interface Gate {
  commands: CommandConfig[];
  /** Relative to the project. */
  cwd: string;
  setup: Setup;
}

interface Place {
  directory: string;
  cwd: string;
  purpose: 'check' | 'setup';
}

/** Runs every command that `files` call for, or all of them, in `directory`: a repository's root or a plain folder. */
export async function runGate(
  gate: Gate,
  directory: string,
  files: string[] | undefined,
  signal?: AbortSignal,
): Promise<GateResult> {
  const due = await commandsFor(gate, files);
  const setup = { ...gate.setup, signal: signal ?? gate.setup.signal };
  const place: Place = { directory, cwd: join(directory, setup.project, gate.cwd), purpose: 'check' };
  const checks: CheckResult[] = [];
  for (const command of gate.commands) {
    const skipped: CheckResult = { name: command.name, status: 'skipped', output: '', durationMs: 0 };
    checks.push(due.includes(command) ? await runCheck(command, setup, place) : skipped);
  }
  if (checks.some(({ status }) => status === 'denied')) return { status: 'denied', checks };
  return {
    status: checks.every(({ status }) => status === 'passed' || status === 'skipped') ? 'green' : 'red',
    checks,
  };
}

/** Runs the setup commands up to the first that fails, and returns that failure. */
export async function runSetup(setup: Setup, directory: string): Promise<GateResult | undefined> {
  const checks: CheckResult[] = [];
  for (const command of setup.commands) {
    const check = await runCheck(command, setup, { directory, cwd: join(directory, setup.project), purpose: 'setup' });
    checks.push(check);
    if (check.status !== 'passed') return { status: check.status === 'denied' ? 'denied' : 'setup-failed', checks };
  }
  return undefined;
}

/** The commands whose `paths` match one of `files`, which are relative to the repository's root. */
export async function commandsFor(gate: Gate, files: string[] | undefined): Promise<CommandConfig[]> {
  if (!files || gate.commands.every(({ paths }) => !paths?.length)) return gate.commands;
  const { default: picomatch } = await import('picomatch');
  const inProject = files.map((file) => posix.relative(`/${gate.setup.project}`, `/${file}`));
  return gate.commands.filter(({ paths }) => {
    if (!paths?.length) return true;
    const ignore = paths.filter((glob) => glob.startsWith('!')).flatMap((glob) => withContents(glob.slice(1)));
    const globs = paths.filter((glob) => !glob.startsWith('!')).flatMap(withContents);
    const matches = picomatch(globs.length > 0 ? globs : ['**', '../**'], { dot: true, ignore });
    return inProject.some((file) => matches(file));
  });
}

/** `web` and `web/` mean what is in that folder; otherwise the command would silently never run. */
function withContents(glob: string): string[] {
  const bare = glob.replace(/^\/|\/$/g, '');
  return bare.endsWith('*') ? [bare] : [bare, `${bare}/**`];
}

async function runCheck(config: CommandConfig, setup: Setup, place: Place): Promise<CheckResult> {
  const started = Date.now();
  const sandbox = config.sandbox ? setup.sandbox : undefined;
  for (let retriesLeft = config.retries; ; retriesLeft--) {
    setup.signal?.throwIfAborted();
    const result = await setup.run({
      command: config.command,
      args: config.args,
      cwd: place.cwd,
      env: { CI: '1' },
      timeoutMs: config.timeoutMs,
      signal: setup.signal,
      confinement: sandbox && { ...sandbox, workspace: place.directory, purpose: place.purpose },
    });
    const outcome = outcomeOf(result, config);
    if (outcome.status === 'passed' || outcome.status === 'denied' || retriesLeft <= 0) {
      return { name: config.name, ...outcome, durationMs: Date.now() - started };
    }
  }
}

function outcomeOf(result: CommandResult, config: CommandConfig): Pick<CheckResult, 'status' | 'output'> {
  const noted = (note: string): string => `${result.output.trimEnd()}\n${note}`.trimStart();
  if (result.timedOut) return { status: 'timed-out', output: noted(`Timed out after ${config.timeoutMs} ms.`) };
  if (result.exitCode === 0) return { status: 'passed', output: result.output };
  if (result.denial) return { status: 'denied', output: noted(result.denial) };
  return {
    status: 'failed',
    output: noted(result.exitCode === null ? 'It was killed.' : `Exit code ${result.exitCode}.`),
  };
}

import type { CheckResult, CommandConfig } from '@cadre/protocol';
import { type CommandResult, type Grants, type Place, REGISTRIES, type RunCommand } from './command.ts';

/** How the project's own commands are run: its setup and its gate. */
export interface Runner {
  run: RunCommand;
  /** Left out to run unconfined. */
  sandbox?: Grants & { canLayer: boolean };
  signal?: AbortSignal;
}

export function isFailure({ status }: CheckResult): boolean {
  return status !== 'passed' && status !== 'skipped';
}

/** The same, with leave to reach the package registries. */
export function withRegistries<Some extends Runner>(runner: Some): Some {
  const { sandbox } = runner;
  return { ...runner, sandbox: sandbox && { ...sandbox, allowHosts: [...sandbox.allowHosts, REGISTRIES] } };
}

/** Runs one command in `folder` of the place, as often as it may be tried. */
export async function runCheck(
  config: CommandConfig,
  { run, sandbox, signal }: Runner,
  place: Place,
  folder: string,
): Promise<CheckResult> {
  const started = Date.now();
  const { name, command, args, timeoutMs } = config;
  for (let retriesLeft = config.retries; ; retriesLeft--) {
    signal?.throwIfAborted();
    const placement = await place.placement(
      folder,
      config.sandbox ? sandbox && { ...sandbox, purpose: 'check' } : undefined,
    );
    const result = await run({
      ...placement,
      command: place.reword(command),
      args,
      env: { CI: '1' },
      timeoutMs,
      signal,
    });
    const outcome = outcomeOf({ ...result, output: place.asInCheckout(result.output) }, timeoutMs);
    if (outcome.status === 'passed' || retriesLeft <= 0) return { name, ...outcome, durationMs: Date.now() - started };
  }
}

function outcomeOf(
  { exitCode, timedOut, output, hint }: CommandResult,
  timeoutMs: number,
): Pick<CheckResult, 'status' | 'output' | 'hint'> {
  if (exitCode === 0 && !timedOut) return { status: 'passed', output };
  const ending = timedOut
    ? `Timed out after ${timeoutMs} ms.`
    : exitCode === null
      ? 'It was killed.'
      : `Exit code ${exitCode}.`;
  return {
    status: timedOut ? 'timed-out' : 'failed',
    output: `${output.trimEnd()}\n${ending}`.trimStart(),
    ...(hint && { hint }),
  };
}

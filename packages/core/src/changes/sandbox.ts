import type { Settings } from '@cadre/settings';
import type { Setup, Shell } from '@cadre/workspace';
import type { Queues } from '../base/queues.ts';

/** What commands are run with. */
export interface Machine {
  shell: Shell;
  queues: Queues;
  /** Tells whoever started the process, once for each message. */
  warn(message: string): void;
}

/** Why commands run unconfined, if they do. */
export async function sandboxProblem(
  { shell, warn }: Omit<Machine, 'queues'>,
  { config }: Settings,
): Promise<string | undefined> {
  if (config.security.sandbox === 'off') return 'The sandbox is off (security.sandbox).';
  const { problem } = await shell.sandboxSupport();
  if (problem) warn(`There is no sandbox, so commands ask first, and the gate and hooks run unconfined. ${problem}`);
  return problem;
}

export async function sandboxFor(machine: Omit<Machine, 'queues'>, settings: Settings): Promise<Setup['sandbox']> {
  if (await sandboxProblem(machine, settings)) return undefined;
  const { allowHosts, allowWrite, passEnv } = settings.config.security;
  return { allowHosts, allowWrite, passEnv, canLayer: (await machine.shell.sandboxSupport()).canLayer };
}

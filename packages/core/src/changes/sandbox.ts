import type { Settings } from '@cadre/settings';
import type { Setup, Shell } from '@cadre/workspace';

/** What commands are run with. */
export interface Machine {
  shell: Shell;
  /** Tells whoever started the process, once for each message. */
  warn(message: string): void;
}

/** Why commands run unconfined, if they do. */
export async function sandboxProblem({ shell, warn }: Machine, { config }: Settings): Promise<string | undefined> {
  if (config.security.sandbox === 'off') return 'The sandbox is off (security.sandbox).';
  const { problem } = await shell.sandboxSupport();
  if (problem) warn(`There is no sandbox, so commands ask first, and the gate and hooks run unconfined. ${problem}`);
  return problem;
}

export async function sandboxFor(machine: Machine, settings: Settings): Promise<Setup['sandbox']> {
  if (await sandboxProblem(machine, settings)) return undefined;
  const { allowHosts, allowWrite, passEnv } = settings.config.security;
  return { allowHosts, allowWrite, passEnv, canLayer: (await machine.shell.sandboxSupport()).canLayer };
}

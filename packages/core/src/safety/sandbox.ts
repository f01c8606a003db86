import type { Settings } from '@cadre/settings';
import type { Confinement } from '@cadre/workspace';
import type { Services } from '../services.ts';

/** Why commands run unconfined, if they do. */
export async function sandboxProblem({ shell, warn }: Services, { config }: Settings): Promise<string | undefined> {
  if (config.security.sandbox === 'off') return 'The sandbox is off (security.sandbox).';
  const problem = await shell.sandboxProblem();
  if (problem) warn(`There is no sandbox, so commands ask first, and the gate and hooks run unconfined. ${problem}`);
  return problem;
}

export async function sandboxFor(
  services: Services,
  settings: Settings,
): Promise<Pick<Confinement, 'allowHosts' | 'allowWrite'> | undefined> {
  const { allowHosts, allowWrite } = settings.config.security;
  return (await sandboxProblem(services, settings)) ? undefined : { allowHosts, allowWrite };
}

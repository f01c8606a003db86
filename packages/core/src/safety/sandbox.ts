import type { Settings } from '@cadre/settings';
import type { Confinement } from '@cadre/workspace';
import type { Services } from '../services.ts';

/** Why commands run unconfined, if they do. */
export async function sandboxProblem({ shell }: Services, { config }: Settings): Promise<string | undefined> {
  return config.security.sandbox === 'off' ? 'The sandbox is off (security.sandbox).' : shell.sandboxProblem();
}

export async function sandboxFor(
  services: Services,
  settings: Settings,
): Promise<Pick<Confinement, 'allowHosts' | 'allowWrite'> | undefined> {
  const { allowHosts, allowWrite } = settings.config.security;
  return (await sandboxProblem(services, settings)) ? undefined : { allowHosts, allowWrite };
}

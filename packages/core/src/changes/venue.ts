import { CadreError } from '@cadre/protocol';
import type { Settings } from '@cadre/settings';
import { onWorkers, THIS_MACHINE, type Venue } from '@cadre/workspace';
import type { Actor } from '../requests/actor.ts';
import { noteWait } from '../requests/waiting.ts';
import type { Machine } from './sandbox.ts';

/** Where commands and the gate run by these settings. The `waiter` shows it while no worker can take them. */
export async function venueFor({ shell, queues }: Machine, { config }: Settings, waiter?: Actor): Promise<Venue> {
  const { workers, security } = config;
  if (!workers) return THIS_MACHINE;
  return onWorkers({
    config: workers,
    identity: queues.identity,
    env: shell.environment(),
    allowHosts: security.allowHosts,
    mask: shell.secrets.mask,
    workers: () => queues.at(workers.url),
    onWait(reason) {
      if (waiter) noteWait(waiter, reason ? { reason, until: null, isForWorkers: true } : null);
      // Nobody would see it wait.
      else if (reason) throw new CadreError('workspace-error', reason);
    },
  });
}

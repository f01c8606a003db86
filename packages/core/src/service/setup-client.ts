import type { Client } from '../jobs/background.ts';
import type { Services } from '../services.ts';

/** For a model call that belongs to no conversation. It counts against the daily and monthly budgets. */
export function setupClient(services: Services): Client {
  return { services, requestId: 'setup', conversation: { id: 'setup' }, signal: AbortSignal.timeout(60_000) };
}

import { backgroundAt, type Services } from '../host/services.ts';
import type { Background } from '../requests/background.ts';

/** For a model call that belongs to no conversation. It counts against the daily and monthly budgets. */
export function setupBackground(services: Services): Background {
  return backgroundAt(
    services,
    undefined,
    { requestId: 'setup', conversationId: 'setup' },
    AbortSignal.timeout(60_000),
  );
}

import { CadreError } from '@cadre/protocol';
import { backgroundAt, type Services } from '../host/services.ts';
import type { Background } from '../requests/background.ts';

const PATIENCE_MS = 60_000;
const PAYER = { requestId: 'setup', conversationId: 'setup' };

/** For a model call that belongs to no conversation. It counts against the daily and monthly budgets. */
export function setupBackground(services: Services, cancel?: AbortSignal): Background {
  const late = new AbortController();
  let why = '';
  const giveUp = (): void =>
    late.abort(new CadreError('provider-error', `No answer came within a minute. ${why}`.trim()));
  setTimeout(giveUp, PATIENCE_MS).unref();
  const signal = AbortSignal.any([late.signal, ...(cancel ? [cancel] : [])]);
  return backgroundAt(services, undefined, PAYER, signal, (wait) => {
    why = wait?.reason ?? why;
  });
}

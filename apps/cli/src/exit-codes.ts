import { codeOf, type Status } from '@cadre/protocol';

export const EXIT_CODES: Record<Status, number> = {
  completed: 0,
  running: 1,
  partial: 1,
  failed: 1,
  needs_approval: 3,
  interrupted: 130,
};

export function exitCodeFor(error: unknown): number {
  return ['invalid-config', 'invalid-input', 'not-found'].includes(codeOf(error)) ? 2 : 1;
}

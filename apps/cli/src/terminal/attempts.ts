import { Attempts, CadreError, MOST_ATTEMPTS } from '@cadre/protocol';

/** A number, or models with commas between them. */
export function readAttempts(typed: string): Attempts {
  const { data } = Attempts.safeParse(/^[\d\s.+-]+$/.test(typed) ? Number(typed) : typed.split(','));
  if (data) return data;
  throw new CadreError(
    'invalid-input',
    `Attempts are a number from 1 to ${MOST_ATTEMPTS}, or as many models, written provider/model,provider/model.`,
  );
}

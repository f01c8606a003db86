export type ErrorCode =
  | 'invalid-config'
  | 'invalid-input'
  | 'not-found'
  | 'conflict'
  | 'no-model-configured'
  | 'budget-exceeded'
  | 'max-turns'
  | 'repeated-failure'
  | 'provider-error'
  | 'context-overflow'
  | 'workspace-error'
  | 'forge-error'
  | 'notice-error'
  | 'hook-blocked'
  | 'not-trusted'
  | 'internal';

/** An expected failure. Its message is for the user or the model: the cause, then the cure. */
export class CadreError extends Error {
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.name = 'CadreError';
    this.code = code;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function codeOf(error: unknown): ErrorCode {
  return error instanceof CadreError ? error.code : 'internal';
}

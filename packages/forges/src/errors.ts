import { CadreError } from '@cadre/protocol';

export class ForgeError extends CadreError {
  constructor(message: string) {
    super('forge-error', message);
  }
}

/** The remote is fine, but no token for its forge can be found. */
export class NoToken extends ForgeError {}

/** The forge is down, out of reach or rate limited, which passes by itself. */
export class Unavailable extends ForgeError {}

/** The forge answered, and said no. */
export class Refusal extends ForgeError {
  readonly status: number;

  constructor(status: number, message: string) {
    super(message);
    this.status = status;
  }
}

/** For `catch`: these refusals give `undefined`. */
export function unless(...statuses: number[]): (error: unknown) => undefined {
  return (error) => {
    if (error instanceof Refusal && statuses.includes(error.status)) return undefined;
    throw error;
  };
}

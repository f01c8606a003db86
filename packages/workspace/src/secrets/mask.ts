import { SECRET_MASK } from '@cadre/protocol';

export function masked(text: string, secrets: string[]): string {
  const present = secrets.filter((secret) => text.includes(secret)).sort((a, b) => b.length - a.length);
  return present.reduce((rest, secret) => rest.replaceAll(secret, SECRET_MASK), text);
}

const SHORTEST_PIECE = 6;

/** For a text that was cut out of a longer one: hides the piece of a secret at either end. */
export function maskedAtEnds(text: string, secrets: string[]): string {
  let rest = text;
  for (const secret of secrets) {
    for (let length = secret.length - 1; length >= SHORTEST_PIECE; length--) {
      if (rest.startsWith(secret.slice(-length))) rest = SECRET_MASK + rest.slice(length);
      if (rest.endsWith(secret.slice(0, length))) rest = rest.slice(0, -length) + SECRET_MASK;
    }
  }
  return rest;
}

/** Hides secrets in a stream of text, wherever its chunks divide them. */
export class SecretMask {
  readonly #secrets: string[];
  #held = '';

  constructor(secrets: string[]) {
    this.#secrets = secrets.toSorted((a, b) => b.length - a.length);
  }

  /** Holds back an ending that the next chunk could turn into a secret. */
  push(chunk: string): string {
    const text = this.#held + chunk;
    let safe = Math.max(0, text.length - (this.#secrets[0]?.length ?? 0));
    while (safe < text.length && !this.#mayGrow(text.slice(safe))) safe += 1;
    for (let start = this.#startAcross(text, safe); start < safe; start = this.#startAcross(text, safe)) safe = start;
    this.#held = text.slice(safe);
    return masked(text.slice(0, safe), this.#secrets);
  }

  end(): string {
    const rest = this.#held;
    this.#held = '';
    return masked(rest, this.#secrets);
  }

  #mayGrow(ending: string): boolean {
    return this.#secrets.some((secret) => secret.length > ending.length && secret.startsWith(ending));
  }

  /** Where a secret begins that a cut at this place would divide; else that place. */
  #startAcross(text: string, cut: number): number {
    const starts = this.#secrets.map((secret) => text.indexOf(secret, cut - secret.length + 1));
    return Math.min(cut, ...starts.filter((start) => start >= 0));
  }
}

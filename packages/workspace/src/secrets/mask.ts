import { SECRET_MASK } from '@cadre/protocol';

export function masked(text: string, secrets: string[]): string {
  const present = secrets.filter((secret) => text.includes(secret)).sort((a, b) => b.length - a.length);
  return present.reduce((rest, secret) => rest.replaceAll(secret, SECRET_MASK), text);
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
    const text = masked(this.#held + chunk, this.#secrets);
    let safe = Math.max(0, text.length - (this.#secrets[0]?.length ?? 0));
    while (safe < text.length && !this.#secrets.some((secret) => secret.startsWith(text.slice(safe)))) safe += 1;
    this.#held = text.slice(safe);
    return text.slice(0, safe);
  }

  end(): string {
    const rest = this.#held;
    this.#held = '';
    return rest;
  }
}

import { validateHeaderName, validateHeaderValue } from 'node:http';

/**
 * As much of `Headers` as the vendors' SDKs use; the build gives it to them. Node's own brings in all of undici, which
 * is a tenth of a short request's CPU.
 */
export class PlainHeaders {
  readonly [Symbol.toStringTag] = 'Headers';
  readonly #values = new Map<string, string>();

  /** The SDKs must know real ones too, such as those that Google's library makes. */
  static [Symbol.hasInstance](value: unknown): boolean {
    return Object.prototype.toString.call(value) === '[object Headers]';
  }

  constructor(given: Iterable<string[]> | object = []) {
    for (const [name, value] of Symbol.iterator in given ? given : Object.entries(given)) this.append(name, value);
  }

  get(name: string): string | null {
    return this.#values.get(name.toLowerCase()) ?? null;
  }

  has(name: string): boolean {
    return this.get(name) !== null;
  }

  set(name: string, value: string): void {
    this.delete(name);
    this.append(name, value);
  }

  append(name: string, value: string): void {
    const trimmed = String(value).trim();
    validateHeaderName(name);
    validateHeaderValue(name, trimmed);
    this.#values.set(name.toLowerCase(), this.has(name) ? `${this.get(name)}, ${trimmed}` : trimmed);
  }

  delete(name: string): void {
    this.#values.delete(name.toLowerCase());
  }

  forEach(visit: (value: string, name: string) => void): void {
    this.#values.forEach(visit);
  }

  entries(): IterableIterator<[string, string]> {
    return this.#values.entries();
  }

  [Symbol.iterator](): IterableIterator<[string, string]> {
    return this.entries();
  }
}

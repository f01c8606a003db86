/** Keeps the values of the keys that were asked for last. */
export class Recent<Value> {
  readonly #values = new Map<string, Value>();
  readonly #most: number;

  constructor(most = 64) {
    this.#most = most;
  }

  async get(key: string, find: () => Promise<Value>): Promise<Value> {
    const value = this.#values.get(key) ?? (await find());
    this.#values.delete(key);
    this.#values.set(key, value);
    for (const oldest of this.#values.keys()) if (this.#values.size > this.#most) this.#values.delete(oldest);
    return value;
  }
}

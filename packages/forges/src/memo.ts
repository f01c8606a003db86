/** Remembers answers for a while. Failures are not remembered. */
export class Memo<Value> {
  readonly #answers = new Map<string, { value: Value; until: number }>();
  readonly #lifetimeMs: number;

  constructor(lifetimeMs: number) {
    this.#lifetimeMs = lifetimeMs;
  }

  async get(key: string, ask: () => Promise<Value>): Promise<Value> {
    for (const [old, { until }] of this.#answers) if (until <= Date.now()) this.#answers.delete(old);
    const answer = this.#answers.get(key) ?? { value: await ask(), until: Date.now() + this.#lifetimeMs };
    this.#answers.set(key, answer);
    return answer.value;
  }
}

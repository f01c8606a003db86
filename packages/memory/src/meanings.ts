import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '@cadre/protocol';
import type { Shelves, Store } from '@cadre/store';
import { closeness } from './closeness.ts';

const PATIENCE_MS = 1500;
const REST_MS = 60_000;
const BATCH = 64;
const MAX_EMBEDDED_CHARS = 2000;
const NEAREST = 100;

export interface Embedder {
  model: string;
  embed(texts: string[]): Promise<Float32Array[]>;
}

async function withPatience<Result>(work: Promise<Result>): Promise<Result | undefined> {
  let timer: NodeJS.Timeout | undefined;
  const expiry = new Promise<undefined>((resolve) => {
    timer = setTimeout(() => resolve(undefined), PATIENCE_MS);
  });
  return Promise.race([work, expiry]).finally(() => clearTimeout(timer));
}

/** A model's name may come to mean another model, which a new length of vector gives away. */
const spaceOf = (embedder: Embedder, vector: Float32Array): string => `${embedder.model} ${vector.length}`;

/** Search by meaning. Facts are embedded when a search finds them lacking a vector of the present model. */
export class Meanings {
  readonly #store: Store;
  readonly #embedder: () => Embedder | undefined;
  readonly #warn: (message: string) => void;
  #resting: { model: string; until: number } | undefined;
  /** Set while facts are being embedded; settles when searches should stop waiting for that. */
  #catchingUp: Promise<unknown> | undefined;

  constructor(store: Store, embedder: () => Embedder | undefined, warn: (message: string) => void) {
    this.#store = store;
    this.#embedder = embedder;
    this.#warn = warn;
  }

  /** Closeness from 0 to 1 by `seq`. Empty with no embedding model, or one that fails. */
  async closest(query: () => string, shelves: Shelves): Promise<Map<number, number>> {
    const embedder = this.#embedder();
    const resting = this.#resting && this.#resting.model === embedder?.model && this.#resting.until > Date.now();
    if (!embedder || resting) return new Map();
    try {
      const text = query().trim().slice(0, MAX_EMBEDDED_CHARS).toWellFormed();
      return text === '' ? new Map() : await this.#search(embedder, text, shelves);
    } catch (error) {
      this.#resting = { model: embedder.model, until: Date.now() + REST_MS };
      this.#warn(`Recall uses text search alone for a minute, as ${embedder.model} failed: ${messageOf(error)}`);
      return new Map();
    }
  }

  async #search(embedder: Embedder, query: string, shelves: Shelves): Promise<Map<number, number>> {
    const [vector] = (await withPatience(embedder.embed([query]))) ?? [];
    if (!vector?.length) throw new Error(`it gave no vector within ${PATIENCE_MS} ms.`);
    const model = spaceOf(embedder, vector);
    this.#catchingUp ??= withPatience(
      this.#embedMissing(embedder, model)
        .catch((error) => this.#warn(`Some facts are not yet embedded by ${embedder.model}: ${messageOf(error)}`))
        .finally(() => {
          this.#catchingUp = undefined;
        }),
    );
    await this.#catchingUp;
    return closeness(vector, await this.#store.read.embeddings.nearest({ model, vector, shelves }, NEAREST));
  }

  async #embedMissing(embedder: Embedder, model: string): Promise<void> {
    const { read } = this.#store;
    while (this.#embedder()?.model === embedder.model) {
      const facts = await read.facts.after(await read.embeddings.lastSeq(model), BATCH);
      if (facts.length === 0) return;
      const vectors = await embedder.embed(facts.map(({ text }) => text.slice(0, MAX_EMBEDDED_CHARS).toWellFormed()));
      await this.#store.write(async (tx) => {
        await tx.embeddings.keepOnly(model);
        for (const [at, fact] of facts.entries()) {
          const vector = vectors[at];
          if (!vector || spaceOf(embedder, vector) !== model) throw new Error('its vectors do not fit the texts.');
          await tx.embeddings.put(fact, model, vector);
        }
      });
      // A process that has nothing else to do may exit here; the next one carries on.
      if (facts.length === BATCH) await sleep(0, undefined, { ref: false });
    }
  }
}

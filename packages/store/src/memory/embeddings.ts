import { sql } from 'kysely';
import type { IndexedFact, Shelves } from '../memory-schema.ts';
import type { Db } from '../schema.ts';
import { visibleOn } from './lists.ts';

/** How many facts the comparison of signs passes on to the exact one. */
const SHORTLIST = 400;

/** Padded with zeros, which change no distance, to fill whole bytes of signs. */
function bytesOf(vector: Float32Array): Uint8Array {
  const padded = new Float32Array(Math.ceil(vector.length / 8) * 8);
  padded.set(vector);
  return new Uint8Array(padded.buffer);
}

const vectorOf = (bytes: Uint8Array, length: number): Float32Array =>
  new Float32Array(new Uint8Array(bytes).buffer, 0, length);

export interface Neighbour {
  seq: number;
  vector: Float32Array;
  similarity: number;
}

/** Facts' vectors, in an ordinary table: the database opens, and facts can be removed, without sqlite-vec. */
export class Embeddings {
  readonly #db: Db;

  constructor(db: Db) {
    this.#db = db;
  }

  /** Facts are embedded in order, so every fact up to this `seq` has a vector of `model`. */
  async lastSeq(model: string): Promise<number> {
    const query = this.#db.selectFrom('embeddings').select('seq').where('model', '=', model);
    return (await query.orderBy('seq', 'desc').limit(1).executeTakeFirst())?.seq ?? 0;
  }

  async keepOnly(model: string): Promise<void> {
    const others = this.#db.deleteFrom('embeddings');
    await others.where((where) => where('model', '<', model).or('model', '>', model)).execute();
  }

  /** Does nothing if the fact has been changed or removed since it was read. */
  async put(fact: IndexedFact, model: string, vector: Float32Array): Promise<void> {
    const bytes = bytesOf(vector);
    await sql`
      insert or replace into embeddings (seq, model, shelf, signs, vector)
      select seq, ${model}, shelf, vec_quantize_binary(${bytes}), ${bytes}
      from facts where seq = ${fact.seq} and fingerprint = ${fact.fingerprint}
    `.execute(this.#db);
  }

  /** Nearest first. Scans one bit per dimension, then orders the closest by their cosine. */
  async nearest(query: { model: string; vector: Float32Array; shelves: Shelves }, limit: number): Promise<Neighbour[]> {
    const bytes = bytesOf(query.vector);
    const { rows } = await sql<Omit<Neighbour, 'vector'> & { vector: Uint8Array }>`
      select seq, vector, coalesce(1 - vec_distance_cosine(vector, ${bytes}), 0) as similarity
      from embeddings
      where seq in (
        select seq from embeddings where model = ${query.model} and ${visibleOn(query.shelves)}
        order by vec_distance_hamming(vec_bit(signs), vec_quantize_binary(${bytes})) limit ${sql.lit(SHORTLIST)}
      )
      order by similarity desc limit ${limit}
    `.execute(this.#db);
    return rows.map((row) => ({ ...row, vector: vectorOf(row.vector, query.vector.length) }));
  }
}

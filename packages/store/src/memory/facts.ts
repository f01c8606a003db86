import type { Fact } from '@cadre/protocol';
import { sql } from 'kysely';
import type { IndexedFact, Shelves, Tombstone } from '../memory-schema.ts';
import type { Db } from '../schema.ts';
import { FactIndex } from './fact-index.ts';
import { listOf } from './lists.ts';

const COLUMNS = [
  'seq',
  'id',
  'text',
  'scope',
  'project',
  'source',
  'conversationId',
  'runId',
  'createdAt',
  'updatedAt',
  'shelf',
  'fingerprint',
  'terms',
] as const;

/** Long-term facts. Adding and removing keep their index and embeddings in step. */
export class Facts {
  readonly #db: Db;
  readonly index: FactIndex;

  constructor(db: Db) {
    this.#db = db;
    this.index = new FactIndex(db);
  }

  async add(facts: IndexedFact[]): Promise<void> {
    const rows = JSON.stringify(facts.map((fact) => COLUMNS.map((column) => fact[column])));
    const names = sql.join(COLUMNS.map((column) => sql.id(column)));
    const values = sql.join(COLUMNS.map((_, at) => sql`value ->> ${sql.lit(at)}`));
    await sql`insert into facts (${names}) select ${values} from jsonb_each(${rows})`.execute(this.#db);
    await this.index.add(facts);
  }

  async remove(fact: IndexedFact): Promise<void> {
    await this.#db.deleteFrom('facts').where('seq', '=', fact.seq).execute();
    await this.#db.deleteFrom('embeddings').where('seq', '=', fact.seq).execute();
    await this.index.remove(fact);
  }

  /** Removes the facts that were captured from these conversations. They may be learned again elsewhere. */
  async forgetFrom(conversationIds: string[]): Promise<void> {
    for (const fact of await this.withAny('conversationId', conversationIds)) await this.remove(fact);
  }

  async update(id: string, patch: Pick<Fact, 'source' | 'updatedAt'>): Promise<void> {
    await this.#db.updateTable('facts').set(patch).where('id', '=', id).execute();
  }

  withAny<Key extends 'seq' | 'id' | 'fingerprint' | 'conversationId' | 'project'>(
    key: Key,
    values: NonNullable<IndexedFact[Key]>[],
  ): Promise<IndexedFact[]> {
    return this.#db.selectFrom('facts').selectAll().where(sql.ref(key), 'in', listOf(values)).execute();
  }

  /** Newest first. */
  latest(
    filter: { shelves?: Shelves; conversationId?: string; except?: Fact['source'] },
    limit: number,
  ): Promise<IndexedFact[]> {
    let query = this.#db.selectFrom('facts').selectAll();
    if (filter.shelves) query = query.where('shelf', 'in', filter.shelves);
    if (filter.conversationId) query = query.where('conversationId', '=', filter.conversationId);
    if (filter.except) query = query.where('source', '<>', filter.except);
    return query.orderBy('seq', 'desc').limit(limit).execute();
  }

  /** Oldest first. */
  after(seq: number, limit: number): Promise<IndexedFact[]> {
    return this.#db.selectFrom('facts').selectAll().where('seq', '>', seq).orderBy('seq').limit(limit).execute();
  }

  /** Facts about the user, the most recently confirmed first. */
  aboutUser(source: Fact['source'], limit: number): Promise<IndexedFact[]> {
    const query = this.#db.selectFrom('facts').selectAll().where('scope', '=', 'user').where('source', '=', source);
    return query.orderBy('updatedAt', 'desc').orderBy('seq', 'desc').limit(limit).execute();
  }

  async bury(tombstone: Tombstone): Promise<void> {
    const insert = this.#db.insertInto('tombstones').values(tombstone);
    await insert.onConflict((conflict) => conflict.doNothing()).execute();
  }

  async moveTombstones(from: string, to: string): Promise<void> {
    await sql`update or replace tombstones set shelf = ${to} where shelf = ${from}`.execute(this.#db);
  }

  tombstones(gist: string): Promise<Tombstone[]> {
    return this.#db.selectFrom('tombstones').selectAll().where('gist', '=', gist).execute();
  }
}

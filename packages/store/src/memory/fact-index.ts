import { sql } from 'kysely';
import type { Db } from '../schema.ts';
import { listOf, quoted } from './lists.ts';
import type { IndexedFact, Shelves } from './schema.ts';

/** The vocabulary counts the facts themselves under this term, which no text yields. */
const EVERY_FACT = '';

export interface TermCount {
  term: string;
  facts: number;
}

const distinctTerms = ({ terms }: IndexedFact): string[] => [...new Set(terms.split(' '))].filter(Boolean);

/** A token names its shelf, so a search never reads, or is crowded out by, another project's facts. */
const tokensOf = (fact: IndexedFact): string =>
  distinctTerms(fact)
    .map((term) => `${term}@${fact.shelf}`)
    .join(' ');

function onShelves(term: string, shelves: Shelves): string {
  return `(${shelves?.map((shelf) => quoted(`${term}@${shelf}`)).join(' OR ') ?? `${quoted(`${term}@`)}*`})`;
}

/** Which facts hold which terms. The counts are kept beside FTS5, which can only count a term by reading its facts. */
export class FactIndex {
  readonly #db: Db;

  constructor(db: Db) {
    this.#db = db;
  }

  async add(facts: IndexedFact[]): Promise<void> {
    const rows = JSON.stringify(facts.map((fact) => [fact.seq, tokensOf(fact)]));
    await sql`insert into "factIndex" (rowid, terms) select value ->> 0, value ->> 1 from json_each(${rows})`.execute(
      this.#db,
    );
    await this.#count(facts, 1);
  }

  async remove(fact: IndexedFact): Promise<void> {
    await sql`insert into "factIndex" ("factIndex", rowid, terms)
      values ('delete', cast(${fact.seq} as integer), ${tokensOf(fact)})`.execute(this.#db);
    await this.#count([fact], -1);
    await this.#db
      .deleteFrom('vocabulary')
      .where('term', 'in', listOf(distinctTerms(fact)))
      .where('facts', '=', 0)
      .execute();
  }

  /** How many facts there are, on all shelves. */
  async size(): Promise<number> {
    const query = this.#db.selectFrom('vocabulary').select('facts').where('term', '=', EVERY_FACT);
    return (await query.executeTakeFirst())?.facts ?? 0;
  }

  /** Those of the terms that some fact holds. */
  counts(terms: string[]): Promise<TermCount[]> {
    return this.#db.selectFrom('vocabulary').selectAll().where('term', 'in', listOf(terms)).execute();
  }

  /** The known terms on either side of `term` in alphabetical order, as far as they begin with `root`. */
  async around(term: string, root: string, eachWay: number): Promise<TermCount[]> {
    const limit = sql.lit(eachWay);
    const { rows } = await sql<TermCount>`
      select * from (select * from vocabulary where term < ${term} and term >= ${root} order by term desc limit ${limit})
      union all
      select * from (select * from vocabulary where term > ${term} and term < ${`${root}\u{10ffff}`} order by term limit ${limit})
    `.execute(this.#db);
    return rows;
  }

  /** The `seq` of the latest facts that hold all of the terms. */
  async holding(terms: string[], shelves: Shelves, limit: number): Promise<number[]> {
    const match = terms.map((term) => onShelves(term, shelves)).join(' AND ');
    // One JSON value crosses into JavaScript several times faster than thousands of rows.
    const { rows } = await sql<{ seqs: string }>`
      select json_group_array(rowid) as seqs
      from (select rowid from "factIndex" where "factIndex" match ${match} order by rowid desc limit ${limit})
    `.execute(this.#db);
    return rows.flatMap(({ seqs }) => JSON.parse(seqs) as number[]);
  }

  async #count(facts: IndexedFact[], step: 1 | -1): Promise<void> {
    const changes = new Map([[EVERY_FACT, facts.length * step]]);
    for (const fact of facts)
      for (const term of distinctTerms(fact)) changes.set(term, (changes.get(term) ?? 0) + step);
    await sql`
      insert into vocabulary select value ->> 0, value ->> 1 from json_each(${JSON.stringify([...changes])}) where true
      on conflict (term) do update set facts = facts + excluded.facts
    `.execute(this.#db);
  }
}

import { type RawBuilder, sql } from 'kysely';
import type { IndexedFact, Shelves } from '../memory-schema.ts';
import type { Db } from '../schema.ts';
import { listOf, quoted, visibleOn } from './lists.ts';

/** The vocabulary counts the facts themselves under this term, which no text yields. */
const EVERY_FACT = '';

export interface TermCount {
  term: string;
  facts: number;
}

const distinctTerms = ({ terms }: IndexedFact): string[] => (terms === '' ? [] : [...new Set(terms.split(' '))]);

/** A token names its shelf, so a search never reads, or is crowded out by, another project's facts. */
const tokensOf = ({ terms, shelf }: IndexedFact): string => `${terms} `.replaceAll(' ', `@${shelf} `);

function onShelves(term: string, shelves: Shelves): string {
  return `(${shelves?.map((shelf) => quoted(`${term}@${shelf}`)).join(' OR ') ?? `${quoted(`${term}@`)}*`})`;
}

function counted(terms: RawBuilder<unknown>, shelves: Shelves): RawBuilder<TermCount> {
  return sql`select term, sum(facts) as facts from vocabulary where ${terms} and ${visibleOn(shelves)} group by term`;
}

/** Which facts hold which terms. The counts are kept beside FTS5, which can only count a term by reading its facts. */
export class FactIndex {
  readonly #db: Db;

  constructor(db: Db) {
    this.#db = db;
  }

  async add(facts: IndexedFact[]): Promise<void> {
    const rows = JSON.stringify(facts.map((fact) => [fact.seq, tokensOf(fact)]));
    await sql`insert into "factIndex" (rowid, terms) select value ->> 0, value ->> 1 from jsonb_each(${rows})`.execute(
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
      .where('term', 'in', listOf([EVERY_FACT, ...distinctTerms(fact)]))
      .where('facts', '=', 0)
      .execute();
  }

  async size(shelves: Shelves): Promise<number> {
    return (await this.counts([EVERY_FACT], shelves))[0]?.facts ?? 0;
  }

  /** Those of the terms that some fact holds. */
  async counts(terms: string[], shelves: Shelves): Promise<TermCount[]> {
    return (await counted(sql`term in ${listOf(terms)}`, shelves).execute(this.#db)).rows;
  }

  /** The known terms on either side of `term` in alphabetical order, as far as they begin with `root`. */
  async around(term: string, root: string, shelves: Shelves, eachWay: number): Promise<TermCount[]> {
    const before = counted(sql`term < ${term} and term >= ${root}`, shelves);
    const after = counted(sql`term > ${term} and term < ${`${root}\u{10ffff}`}`, shelves);
    const { rows } = await sql<TermCount>`
      select * from (${before} order by term desc limit ${sql.lit(eachWay)})
      union all select * from (${after} order by term limit ${sql.lit(eachWay)})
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
    const byShelf = new Map<string, Map<string, number>>();
    for (const fact of facts) {
      const changes = byShelf.get(fact.shelf) ?? new Map<string, number>();
      for (const term of [EVERY_FACT, ...distinctTerms(fact)]) changes.set(term, (changes.get(term) ?? 0) + step);
      byShelf.set(fact.shelf, changes);
    }
    for (const [shelf, changes] of byShelf) {
      await sql`
        insert into vocabulary
        select value ->> 0, ${shelf}, value ->> 1 from jsonb_each(${JSON.stringify([...changes])}) order by 1
        on conflict (term, shelf) do update set facts = facts + excluded.facts
      `.execute(this.#db);
    }
  }
}

import { type RawBuilder, sql } from 'kysely';
import type { Shelves } from '../memory-schema.ts';

/** A list for `in`, bound as one value, so that its length has no limit and its statement is prepared once. */
export function listOf<Value extends string | number>(values: readonly Value[]): RawBuilder<Value> {
  return sql`(select value from json_each(${JSON.stringify(values)}))`;
}

/** The plus keeps SQLite from seeking once for each shelf, where reading them all is cheaper. */
export function visibleOn(shelves: Shelves): RawBuilder<boolean> {
  return shelves ? sql`+shelf in (${sql.join(shelves)})` : sql`true`;
}

/** A term as a string in a full-text query, where it can never be an operator. */
export function quoted(term: string): string {
  return `"${term.replaceAll('"', '""')}"`;
}

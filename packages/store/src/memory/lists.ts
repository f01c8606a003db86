import { type RawBuilder, sql } from 'kysely';

/** A list for `in`, bound as one value, so that its length has no limit and its statement is prepared once. */
export function listOf<Value extends string | number>(values: readonly Value[]): RawBuilder<Value> {
  return sql`(select value from json_each(${JSON.stringify(values)}))`;
}

/** A term as a string in a full-text query, where it can never be an operator. */
export function quoted(term: string): string {
  return `"${term.replaceAll('"', '""')}"`;
}

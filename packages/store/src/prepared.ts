import type { Compilable, CompiledQuery } from 'kysely';
import type { Db } from './schema.ts';

/**
 * For the inserts that every step makes: building a query costs more than running it, so it is built once.
 * The row's values must be the query's only parameters.
 */
export function preparedInsert<Row extends object, Result>(
  build: (db: Db, row: Row) => Compilable<Result>,
): (db: Db, row: Row) => Promise<Result[]> {
  let prepared: { query: CompiledQuery<Result>; fields: (keyof Row)[] } | undefined;
  return async (db, row) => {
    prepared ??= { query: build(db, row).compile(), fields: Object.keys(row) as (keyof Row)[] };
    const parameters = prepared.fields.map((field) => row[field]);
    return (await db.executeQuery<Result>({ ...prepared.query, parameters })).rows;
  };
}

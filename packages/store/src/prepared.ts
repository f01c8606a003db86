import type { Compilable, CompiledQuery } from 'kysely';
import type { Db } from './schema.ts';

const MOST_KEPT = 500;

const compiled = new Map<string, CompiledQuery>();

/**
 * Building a query costs more than running it, so each is built once. Its `shape` tells it from all others, and
 * `parameters` are all of its parameters, in order.
 */
export async function runPrepared<Result>(
  db: Pick<Db, 'executeQuery'>,
  shape: string,
  parameters: unknown[],
  build: () => Compilable<Result>,
): Promise<Result[]> {
  let query = compiled.get(shape);
  if (!query) {
    if (compiled.size >= MOST_KEPT) compiled.clear();
    const built = build().compile();
    if (parameters.some((value, at) => !Object.is(value, built.parameters[at])))
      throw new Error(`The parameters are not those of ${built.sql}`);
    query = { ...built, parameters: [] };
    compiled.set(shape, query);
  }
  return (await db.executeQuery<Result>({ ...query, parameters })).rows;
}

/** Kysely passes over the fields that are undefined. */
export function withoutUndefined(record: object): Record<string, unknown> {
  return Object.values(record).includes(undefined)
    ? Object.fromEntries(Object.entries(record).filter(([, value]) => value !== undefined))
    : (record as Record<string, unknown>);
}

import { createRequire } from 'node:module';
import type Database from 'better-sqlite3';
import type * as SqliteVec from 'sqlite-vec';

/** Prepares statements, and loads sqlite-vec for the first one that calls a function of it. */
export function vectorsOnDemand<Row>(sqlite: Database.Database): (text: string) => Database.Statement<unknown[], Row> {
  let loaded = false;
  return (text) => {
    if (!loaded && text.includes(' vec_')) {
      (createRequire(import.meta.url)('sqlite-vec') as typeof SqliteVec).load(sqlite);
      loaded = true;
    }
    return sqlite.prepare(text);
  };
}

import { closeSync, openSync } from 'node:fs';
import Database from 'better-sqlite3';
import {
  CompiledQuery,
  type DatabaseConnection,
  type Dialect,
  type Driver,
  SqliteDialect,
  SqliteDriver,
  type SqliteStatement,
} from 'kysely';
import { vectorsOnDemand } from './memory/extension.ts';

const MAX_PREPARED = 500;
const BUSY_TIMEOUT_MS = 60_000;

type Row = Record<string, unknown>;

function encode(value: unknown): unknown {
  if (typeof value === 'boolean') return Number(value);
  return value === null || typeof value !== 'object' || ArrayBuffer.isView(value) ? value : JSON.stringify(value);
}

/** Gives `json` and `boolean` columns the types that they have in other databases' drivers. */
function typed(statement: Database.Statement<unknown[], Row>): SqliteStatement {
  const columns = statement.reader ? statement.columns() : [];
  const named = (type: string): string[] => columns.filter((column) => column.type === type).map(({ name }) => name);
  const [documents, flags] = [named('json'), named('boolean')];
  const decode = (row: Row): Row => {
    for (const name of documents) if (typeof row[name] === 'string') row[name] = JSON.parse(row[name]);
    for (const name of flags) row[name] = row[name] === 1;
    return row;
  };
  const all = (parameters: readonly unknown[]): Row[] => statement.all(parameters.map(encode)).map(decode);
  return {
    reader: statement.reader,
    all,
    iterate: (parameters) => all(parameters).values(),
    run: (parameters) => statement.run(parameters.map(encode)),
  };
}

class SharedFileDriver extends SqliteDriver {
  /** A deferred transaction fails outright when another process writes first; an immediate one waits. */
  override async beginTransaction(connection: DatabaseConnection): Promise<void> {
    await connection.executeQuery(CompiledQuery.raw('begin immediate'));
  }
}

/** When two processes switch a new file at once, SQLite turns one away instead of making it wait. */
function useWal(sqlite: Database.Database, triesLeft = 1000): void {
  try {
    sqlite.pragma('journal_mode = wal');
  } catch (error) {
    if (triesLeft === 0 || !(error instanceof Database.SqliteError) || error.code !== 'SQLITE_BUSY') throw error;
    useWal(sqlite, triesLeft - 1);
  }
}

export function sqliteDialect(file: string): Dialect {
  closeSync(openSync(file, 'a', 0o600));
  const sqlite = new Database(file, { timeout: BUSY_TIMEOUT_MS });
  useWal(sqlite);
  sqlite.pragma('synchronous = normal');
  sqlite.pragma('temp_store = memory');
  const prepared = new Map<string, SqliteStatement>();
  const compile = vectorsOnDemand<Row>(sqlite);
  const database = {
    close: (): void => void sqlite.close(),
    prepare(text: string): SqliteStatement {
      if (prepared.size >= MAX_PREPARED) prepared.clear();
      const statement = prepared.get(text) ?? typed(compile(text));
      prepared.set(text, statement);
      return statement;
    },
  };
  return Object.assign(new SqliteDialect({ database }), {
    createDriver: (): Driver => new SharedFileDriver({ database }),
  });
}

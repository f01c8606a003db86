import { closeSync, existsSync, openSync } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type Database from 'better-sqlite3';
import {
  type DatabaseConnection,
  type Dialect,
  type Driver,
  type SqliteDatabase,
  SqliteDialect,
  SqliteDriver,
  type SqliteStatement,
  type TransactionSettings,
} from 'kysely';
import { connect, isBusy } from './driver.ts';
import { vectorsOnDemand } from './memory/extension.ts';
import { Unwritable } from './outages.ts';

const MAX_PREPARED = 500;
const BUSY_TIMEOUT_MS = 60_000;
const MAX_LOCK_POLL_MS = 16;
/** A quota or a limit on a file's size shows as a failed write. */
const NO_ROOM = /^(ENOSPC|EDQUOT|SQLITE_FULL|SQLITE_IOERR_(WRITE|SHMSIZE|SHMOPEN))$/;

type Row = Record<string, unknown>;

function encode(value: unknown): unknown {
  if (typeof value === 'boolean') return Number(value);
  return value === null || typeof value !== 'object' || ArrayBuffer.isView(value) ? value : JSON.stringify(value);
}

function needingRoom<Result>(file: string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    if (!NO_ROOM.test((error as NodeJS.ErrnoException).code ?? '')) throw error;
    throw new Unwritable(`The disk that holds ${dirname(file)} is full, so nothing can be stored until you make room.`);
  }
}

/** Gives `json` and `boolean` columns the types that they have in other databases' drivers. */
function typed(statement: Database.Statement<unknown[], Row>): SqliteStatement {
  const file = statement.database.name;
  const columns = statement.reader ? statement.columns() : [];
  const named = (type: string): string[] => columns.filter((column) => column.type === type).map(({ name }) => name);
  const [documents, flags] = [named('json'), named('boolean')];
  const decode = (row: Row): Row => {
    for (const name of documents) if (typeof row[name] === 'string') row[name] = JSON.parse(row[name]);
    for (const name of flags) row[name] = row[name] === 1;
    return row;
  };
  const all = (parameters: readonly unknown[]): Row[] =>
    needingRoom(file, () => statement.all(parameters.map(encode))).map(decode);
  return {
    reader: statement.reader,
    all,
    iterate: (parameters) => all(parameters).values(),
    run: (parameters) => needingRoom(file, () => statement.run(parameters.map(encode))),
  };
}

class SharedFileDriver extends SqliteDriver {
  readonly #sqlite: Database.Database;

  constructor(sqlite: Database.Database, database: SqliteDatabase) {
    super({ database });
    this.#sqlite = sqlite;
  }

  /** A write takes the lock first, as it would fail outright if another process wrote after it had begun to read. */
  override async beginTransaction(connection: DatabaseConnection, settings?: TransactionSettings): Promise<void> {
    if (settings?.accessMode === 'read only') return super.beginTransaction(connection);
    const deadline = Date.now() + BUSY_TIMEOUT_MS;
    for (let tries = 0; !this.#tryToLock(); tries += 1) {
      if (Date.now() > deadline)
        throw new Unwritable(
          `Another program keeps ${this.#sqlite.name} locked, so nothing can be stored until it ends.`,
        );
      await sleep(Math.min(2 ** tries, MAX_LOCK_POLL_MS));
    }
  }

  /** On a full disk SQLite has rolled back by itself. */
  override async rollbackTransaction(connection: DatabaseConnection): Promise<void> {
    if (this.#sqlite.inTransaction) await super.rollbackTransaction(connection);
  }

  /** SQLite's own wait would block the event loop. */
  #tryToLock(): boolean {
    try {
      this.#sqlite.exec('pragma busy_timeout = 0; begin immediate');
      return true;
    } catch (error) {
      if (isBusy(error)) return false;
      throw error;
    } finally {
      this.#sqlite.exec(`pragma busy_timeout = ${BUSY_TIMEOUT_MS}`);
    }
  }
}

/** When two processes switch a new file at once, SQLite turns one away instead of making it wait. */
function useWal(sqlite: Database.Database, triesLeft = 1000): void {
  try {
    sqlite.pragma('journal_mode = wal');
  } catch (error) {
    if (triesLeft === 0 || !isBusy(error)) throw error;
    useWal(sqlite, triesLeft - 1);
  }
}

function open(file: string): Database.Database {
  // Closing any descriptor of a file would drop the locks that this process holds on it.
  if (!existsSync(file)) closeSync(openSync(file, 'a', 0o600));
  const sqlite = connect(file, { timeout: BUSY_TIMEOUT_MS });
  useWal(sqlite);
  sqlite.pragma('synchronous = normal');
  sqlite.pragma('temp_store = memory');
  return sqlite;
}

export function sqliteDialect(file: string): Dialect {
  const sqlite = needingRoom(file, () => open(file));
  const prepared = new Map<string, SqliteStatement>();
  const compile = vectorsOnDemand<Row>(sqlite);
  const database = {
    close: (): void => void sqlite.close(),
    prepare(text: string): SqliteStatement {
      if (prepared.size >= MAX_PREPARED) prepared.clear();
      const statement = prepared.get(text) ?? typed(needingRoom(file, () => compile(text)));
      prepared.set(text, statement);
      return statement;
    },
  };
  return Object.assign(new SqliteDialect({ database }), {
    createDriver: (): Driver => new SharedFileDriver(sqlite, database),
  });
}

import { join } from 'node:path';
import type { StoredEvent } from '@cadre/protocol';
import { Kysely } from 'kysely';
import { type Bookkeeping, GroupCommit } from './group-commit.ts';
import { keepIdsAfter } from './ids.ts';
import { migrate } from './migrate.ts';
import { MIGRATIONS } from './migrations/index.ts';
import { Records } from './records.ts';
import type { Db, Schema } from './schema.ts';
import { sqliteDialect } from './sqlite.ts';

const FOLLOW_INTERVAL_MS = 50;
const PAGE = 500;

/** `foreign` marks an event that may have come from another process. A listener must not throw. */
export type Listener = (event: StoredEvent, foreign: boolean) => void;

export class Store {
  readonly #db: Db;
  readonly #listeners = new Set<Listener>();
  readonly #follower: NodeJS.Timeout;
  readonly #commits: GroupCommit;
  #published: number;
  /** For reading only, and never inside `write`, which holds the one connection. */
  readonly read: Records;

  /** `bookkeeping` follows every write, in its transaction, and is given that write's events. */
  static async open(home: string, bookkeeping?: Bookkeeping): Promise<Store> {
    const file = join(home, 'cadre.db');
    const db = new Kysely<Schema>({ dialect: sqliteDialect(file) });
    await migrate(db, file, MIGRATIONS);
    const { journal } = new Records(db);
    const published = await journal.lastSeq();
    for (const { at } of await journal.after(published - 1, 1)) keepIdsAfter(at);
    return new Store(db, published, bookkeeping);
  }

  private constructor(db: Db, published: number, bookkeeping: Bookkeeping | undefined) {
    this.#db = db;
    this.#published = published;
    this.#commits = new GroupCommit(db, (events) => this.#committed(events), bookkeeping);
    this.read = new Records(db.withPlugin(this.#commits.beforeReads()));
    // SQLite cannot notify one process of another's commit, so the journal's end is looked at.
    this.#follower = setInterval(() => void this.#catchUp(), FOLLOW_INTERVAL_MS);
  }

  /**
   * Runs `change` all or nothing, and resolves once it is committed and its events are published. It must wait for
   * nothing but its own queries.
   */
  write<Result>(change: (tx: Records) => Promise<Result>): Promise<Result> {
    return this.#commits.add(change);
  }

  /** Every event from now on, of every process on this home, once and in order. */
  subscribe(listener: Listener): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  async close(): Promise<void> {
    clearInterval(this.#follower);
    await this.#commits.flush();
    await this.#db.destroy();
  }

  async #committed(events: StoredEvent[]): Promise<void> {
    if (events[0] && events[0].seq > this.#published + 1) await this.#catchUp();
    else this.#publish(events, false);
  }

  async #catchUp(): Promise<void> {
    const events = await this.read.journal.after(this.#published, PAGE);
    this.#publish(events, true);
    if (events.length === PAGE) await this.#catchUp();
  }

  #publish(events: StoredEvent[], foreign: boolean): void {
    for (const event of events) {
      if (event.seq <= this.#published) continue;
      this.#published = event.seq;
      if (foreign) keepIdsAfter(event.at);
      for (const listener of this.#listeners) listener(event, foreign);
    }
  }
}

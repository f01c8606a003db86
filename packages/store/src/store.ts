import { join } from 'node:path';
import { Kysely } from 'kysely';
import { Feed, type Listener } from './feed.ts';
import { type Bookkeeping, GroupCommit } from './group-commit.ts';
import { keepIdsAfter } from './ids.ts';
import { migrate } from './migrate.ts';
import { MIGRATIONS } from './migrations/index.ts';
import { Outages } from './outages.ts';
import { Records } from './records.ts';
import type { Db, Schema } from './schema.ts';
import { sqliteDialect } from './sqlite.ts';

/** What all handles on one open store share. */
interface Parts {
  file: string;
  db: Db;
  /** A write that waits for the lock holds `db`, so readers open connections of their own, on first use. */
  readers: Partial<Record<'snapshots' | 'queries', Db>>;
  read: Records;
  commits: GroupCommit;
  feed: Feed;
  outages: Outages;
}

const connect = (file: string): Db => new Kysely<Schema>({ dialect: sqliteDialect(file) });

export class Store {
  readonly #parts: Parts;
  readonly #isPatient: boolean;

  /** `bookkeeping` follows every write, in its transaction, and is given that write's events. */
  static async open(
    home: string,
    bookkeeping?: Bookkeeping,
    onPublishingError: (error: unknown) => void = console.error,
  ): Promise<Store> {
    const file = join(home, 'cadre.db');
    const db = connect(file);
    await migrate(db, file, MIGRATIONS);
    const commits = new GroupCommit(db, (events) => feed.committed(events), bookkeeping);
    const read = new Records(() => {
      // A read sees every write that was asked for before it, so it ends their wait.
      void commits.flush();
      return db;
    });
    const published = await read.journal.lastSeq();
    for (const { at } of await read.journal.after(published - 1, 1)) keepIdsAfter(at);
    const feed: Feed = new Feed(read.journal, published, onPublishingError);
    return new Store({ file, db, readers: {}, read, commits, feed, outages: new Outages() }, false);
  }

  private constructor(parts: Parts, isPatient: boolean) {
    this.#parts = parts;
    this.#isPatient = isPatient;
  }

  /**
   * For reading only, and never inside `write`, which holds its connection. It sees every write that was asked for
   * before, except that a user is not kept waiting for one that another process holds up.
   */
  get read(): Records {
    const { commits, read } = this.#parts;
    return commits.isHeldUp && !this.#isPatient ? new Records(() => this.#reader('queries')) : read;
  }

  /** A handle for work that nobody watches. While the disk is full its writes wait, and each `change` is run again. */
  patient(): Store {
    return new Store(this.#parts, true);
  }

  /**
   * Runs `change` all or nothing, and resolves once it is committed and its events are published. It must wait for
   * nothing but its own queries.
   */
  write<Result>(change: (tx: Records) => Promise<Result>): Promise<Result> {
    const { commits, outages } = this.#parts;
    return this.#isPatient ? outages.outlast(() => commits.add(change)) : commits.add(change);
  }

  /** Reads what is committed, as of one moment, and waits for no writer. `look` must wait only for its own queries. */
  snapshot<Result>(look: (records: Records) => Promise<Result>): Promise<Result> {
    const transaction = this.#reader('snapshots').transaction().setAccessMode('read only');
    return transaction.execute((reading) => look(new Records(() => reading)));
  }

  /** Every event from now on, of every process on this home, once and in order. */
  subscribe(listener: Listener): () => void {
    return this.#parts.feed.subscribe(listener);
  }

  /** Hears of each patient write that has to wait. */
  onOutage(listener: (error: Error) => void): () => void {
    return this.#parts.outages.subscribe(listener);
  }

  /** Waits for the outcome of patient work, but tells a user why as soon as that work is held up. */
  unlessHeldUp<Result>(outcome: Promise<Result>): Promise<Result> {
    if (this.#isPatient) return outcome;
    let unsubscribe = (): void => {};
    const outage = new Promise<never>((_, reject) => {
      unsubscribe = this.onOutage(reject);
    });
    return Promise.race([outcome, outage]).finally(unsubscribe);
  }

  async close(): Promise<void> {
    const { feed, commits, readers, db } = this.#parts;
    feed.close();
    await commits.flush();
    for (const connection of [...Object.values(readers), db]) await connection.destroy();
  }

  #reader(use: keyof Parts['readers']): Db {
    const { readers, file } = this.#parts;
    readers[use] ??= connect(file);
    return readers[use];
  }
}

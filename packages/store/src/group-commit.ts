import type { StoredEvent } from '@cadre/protocol';
import { CompiledQuery } from 'kysely';
import { Records } from './records.ts';
import type { Db } from './schema.ts';

/** SQLite goes back to the latest savepoint of a name, and the commit releases them all. */
const [SAVE, UNDO] = [CompiledQuery.raw('savepoint change'), CompiledQuery.raw('rollback to change')];

/** A commit that has not begun by then is waiting for another process. */
const HELD_UP_MS = 20;

interface Write {
  change(tx: Records): Promise<unknown>;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

export type Bookkeeping = (tx: Records, events: StoredEvent[]) => Promise<void>;

/** A commit costs more than most writes, so those that come in one turn of the event loop share one. */
export class GroupCommit {
  readonly #db: Db;
  readonly #publish: (events: StoredEvent[]) => Promise<void>;
  readonly #bookkeeping: Bookkeeping | undefined;
  #waiting: Write[] = [];
  #latest = Promise.resolve();
  #askedForLockAt: number | undefined;

  constructor(db: Db, publish: (events: StoredEvent[]) => Promise<void>, bookkeeping?: Bookkeeping) {
    this.#bookkeeping = bookkeeping;
    this.#db = db;
    this.#publish = publish;
  }

  get isHeldUp(): boolean {
    return this.#askedForLockAt !== undefined && Date.now() - this.#askedForLockAt > HELD_UP_MS;
  }

  add<Result>(change: (tx: Records) => Promise<Result>): Promise<Result> {
    if (this.#waiting.length === 0) setImmediate(() => void this.flush());
    return new Promise((resolve, reject) => this.#waiting.push({ change, resolve, reject } as Write));
  }

  /** Resolves once every write so far is answered. */
  flush(): Promise<void> {
    if (this.#waiting.length > 0) this.#latest = this.#commit(this.#waiting.splice(0));
    return this.#latest;
  }

  async #commit(writes: Write[]): Promise<void> {
    const events: StoredEvent[] = [];
    const answers: (() => void)[] = [];
    this.#askedForLockAt ??= Date.now();
    try {
      await this.#db.transaction().execute(async (transaction) => {
        this.#askedForLockAt = undefined;
        for (const { change, resolve, reject } of writes) {
          const records = new Records(() => transaction);
          await transaction.executeQuery(SAVE);
          try {
            const result = await change(records);
            await this.#bookkeeping?.(records, [...records.journal.appended]);
            events.push(...records.journal.appended);
            answers.push(() => resolve(result));
          } catch (error) {
            // On a full disk SQLite has already rolled everything back, and the first error names the cause.
            await transaction.executeQuery(UNDO).catch(() => Promise.reject(error));
            answers.push(() => reject(error));
          }
        }
      });
    } catch (error) {
      this.#askedForLockAt = undefined;
      for (const { reject } of writes) reject(error);
      return;
    }
    await this.#publish(events);
    for (const answer of answers) answer();
  }
}

import type { EventData, EventScope, StoredEntry, StoredEvent } from '@cadre/protocol';
import type { SelectQueryBuilder } from 'kysely';
import { steadyNow } from './ids.ts';
import { runPrepared } from './prepared.ts';
import type { Db, Schema } from './schema.ts';

export type EventOf<Type extends keyof EventData> = Extract<StoredEvent, { type: Type }>;
export type Scope = Pick<EventScope, 'conversationId'> & Partial<EventScope>;

/** The one log, from which only the user takes anything. Clients follow all of it; a transcript is one conversation's `entry` events. */
export class Journal {
  readonly #db: () => Db;
  /** What was appended through this handle, to be published once it is committed. */
  readonly appended: StoredEvent[] = [];

  constructor(db: () => Db) {
    this.#db = db;
  }

  async append<Type extends keyof EventData>(type: Type, scope: Scope, data: EventData[Type]): Promise<EventOf<Type>> {
    const { conversationId, requestId = null, runId = null } = scope;
    const row = { at: steadyNow(), type, conversationId, requestId, runId, data };
    const db = this.#db();
    const [inserted] = await runPrepared(db, 'event', Object.values(row), () =>
      db.insertInto('events').values(row).returning('seq'),
    );
    const event = { ...inserted, ...row } as unknown as EventOf<Type>;
    this.appended.push(event);
    return event;
  }

  async erase(
    conversationIds: string[],
    { from, before }: { from: number; before: number },
    type?: keyof EventData,
  ): Promise<void> {
    const all = this.#db()
      .deleteFrom('events')
      .where('conversationId', 'in', conversationIds)
      .where('seq', '>=', from)
      .where('seq', '<', before);
    await (type ? all.where('type', '=', type) : all).execute();
  }

  async after(seq: number, limit: number): Promise<StoredEvent[]> {
    const query = this.#db().selectFrom('events').selectAll().where('seq', '>', seq);
    return (await query.orderBy('seq').limit(limit).execute()) as StoredEvent[];
  }

  async lastSeq(): Promise<number> {
    const last = await this.#db().selectFrom('events').select('seq').orderBy('seq', 'desc').limit(1).executeTakeFirst();
    return last?.seq ?? 0;
  }

  async of<Type extends keyof EventData>(type: Type, conversationIds: string[]): Promise<EventOf<Type>[]> {
    const query = this.#db().selectFrom('events').selectAll().where('conversationId', 'in', conversationIds);
    return (await query.where('type', '=', type).orderBy('seq').execute()) as EventOf<Type>[];
  }

  /** A conversation's last `limit` entries before `seq`, oldest first. */
  async entries(conversationId: string, limit: number, before = Number.MAX_SAFE_INTEGER): Promise<StoredEntry[]> {
    const query = this.#entriesOf(conversationId).where('seq', '<', before);
    return (await query.orderBy('seq', 'desc').limit(limit).execute()).reverse() as StoredEntry[];
  }

  async entriesFrom(conversationId: string, seq: number): Promise<StoredEntry[]> {
    return (await this.#entriesOf(conversationId).where('seq', '>=', seq).orderBy('seq').execute()) as StoredEntry[];
  }

  /** When a conversation was last cleared or rewound, or 0. */
  async clearedAt(conversationId: string): Promise<number> {
    const row = await this.#db()
      .selectFrom('events')
      .select('at')
      .where('conversationId', '=', conversationId)
      .where('type', '=', 'entry')
      .where(({ ref }) => ref('data', '->>').key('kind' as never), 'in', ['cleared', 'rewound'] as never)
      .orderBy('seq', 'desc')
      .executeTakeFirst();
    return row?.at ?? 0;
  }

  /** The mail between agents that these conversations have read. */
  async mail(conversationIds: string[]): Promise<EventOf<'entry'>[]> {
    const rows = await this.#db()
      .selectFrom('events')
      .selectAll()
      .where('conversationId', 'in', conversationIds)
      .where('type', '=', 'entry')
      .where(({ ref }) => ref('data', '->>').key('source' as never), '=', 'mail' as never)
      .orderBy('seq')
      .execute();
    return rows as EventOf<'entry'>[];
  }

  #entriesOf(conversationId: string): SelectQueryBuilder<Schema, 'events', object> {
    return this.#db()
      .selectFrom('events')
      .select(['seq', 'at', 'runId', 'data as entry'])
      .where('conversationId', '=', conversationId)
      .where('type', '=', 'entry');
  }
}

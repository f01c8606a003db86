import { CadreError } from '@cadre/protocol';
import type { Expression, ExpressionBuilder, Kysely, SqlBool } from 'kysely';
import type { Db, Schema } from './schema.ts';

type AnySchema = Record<string, Record<string, unknown>>;

/** A list matches any of its values. A field that is left out or undefined matches everything. */
export type Filter<Row> = {
  [Field in keyof Row as Row[Field] extends string | number | boolean | null ? Field : never]?:
    | Row[Field]
    | readonly Row[Field][];
};

function matching(filter: object): (where: ExpressionBuilder<AnySchema, string>) => Expression<SqlBool> {
  const given = Object.entries(filter).filter(([, value]) => value !== undefined);
  return (where) =>
    where.and(
      given.map(([field, value]) => where(field, value === null ? 'is' : Array.isArray(value) ? 'in' : '=', value)),
    );
}

/** Records with one sortable key. `announce` is told of each one that is added or updated. */
export class Table<Row extends object> {
  readonly #db: Kysely<AnySchema>;
  readonly #name: string;
  readonly #key: string;
  readonly #announce: ((row: Row) => Promise<unknown>) | undefined;

  constructor(db: Db, name: keyof Schema, key: keyof Row & string, announce?: (row: Row) => Promise<unknown>) {
    this.#db = db as unknown as Kysely<AnySchema>;
    this.#name = name;
    this.#key = key;
    this.#announce = announce;
  }

  async find(id: string): Promise<Row | undefined> {
    const row = await this.#db.selectFrom(this.#name).selectAll().where(this.#key, '=', id).executeTakeFirst();
    return row as Row | undefined;
  }

  async get(id: string): Promise<Row> {
    return this.#found(id, await this.find(id));
  }

  /** Oldest first. */
  async all(filter: Filter<Row>): Promise<Row[]> {
    const query = this.#db.selectFrom(this.#name).selectAll().where(matching(filter));
    return (await query.orderBy(this.#key).execute()) as Row[];
  }

  /** Newest first. */
  async latest(filter: Filter<Row>, limit: number): Promise<Row[]> {
    const query = this.#db.selectFrom(this.#name).selectAll().where(matching(filter));
    return (await query.orderBy(this.#key, 'desc').limit(limit).execute()) as Row[];
  }

  async last(filter: Filter<Row>): Promise<Row | undefined> {
    return (await this.latest(filter, 1))[0];
  }

  async count(filter: Filter<Row>): Promise<number> {
    const query = this.#db.selectFrom(this.#name).where(matching(filter));
    return (await query.select(({ fn }) => fn.countAll<number>().as('count')).executeTakeFirstOrThrow()).count;
  }

  async add(row: Row): Promise<Row> {
    await this.#db.insertInto(this.#name).values(row).execute();
    await this.#announce?.(row);
    return row;
  }

  async update(id: string, patch: Partial<Row>): Promise<Row> {
    const query = this.#db.updateTable(this.#name).set(patch).where(this.#key, '=', id);
    const row = this.#found(id, (await query.returningAll().executeTakeFirst()) as Row | undefined);
    await this.#announce?.(row);
    return row;
  }

  async updateAll(filter: Filter<Row>, patch: Partial<Row>): Promise<Row[]> {
    const query = this.#db.updateTable(this.#name).set(patch).where(matching(filter));
    const rows = (await query.returningAll().execute()) as Row[];
    for (const row of rows) await this.#announce?.(row);
    return rows;
  }

  async remove(filter: Filter<Row>): Promise<void> {
    await this.#db.deleteFrom(this.#name).where(matching(filter)).execute();
  }

  #found(id: string, row: Row | undefined): Row {
    if (!row) throw new CadreError('not-found', `None of the ${this.#name} has the id ${JSON.stringify(id)}.`);
    return row;
  }
}

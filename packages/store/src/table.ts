import { CadreError } from '@cadre/protocol';
import type { Compilable, Expression, ExpressionBuilder, Kysely, SqlBool } from 'kysely';
import { runPrepared, withoutUndefined } from './prepared.ts';
import type { Db, Schema } from './schema.ts';

type AnySchema = Record<string, Record<string, unknown>>;

/** A list matches any of its values. A field that is left out or undefined matches everything. */
export type Filter<Row> = {
  [Field in keyof Row as Row[Field] extends string | number | boolean | null ? Field : never]?:
    | Row[Field]
    | readonly Row[Field][];
};

type Where = (where: ExpressionBuilder<AnySchema, string>) => Expression<SqlBool>;

/** What a query is given, in the order of its parameters. */
interface Given {
  values?: object;
  filter?: object;
  limit?: number;
}

function operatorFor(value: unknown): 'is' | 'in' | '=' {
  return value === null ? 'is' : Array.isArray(value) ? 'in' : '=';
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
    return (await this.all(this.#byId(id)))[0];
  }

  async get(id: string): Promise<Row> {
    return this.#found(id, await this.find(id));
  }

  /** Oldest first. */
  all(filter: Filter<Row>): Promise<Row[]> {
    return this.#run('all', { filter }, (where) =>
      this.#db.selectFrom(this.#name).selectAll().where(where).orderBy(this.#key),
    );
  }

  /** Newest first. */
  latest(filter: Filter<Row>, limit: number): Promise<Row[]> {
    return this.#run('latest', { filter, limit }, (where) =>
      this.#db.selectFrom(this.#name).selectAll().where(where).orderBy(this.#key, 'desc').limit(limit),
    );
  }

  async last(filter: Filter<Row>): Promise<Row | undefined> {
    return (await this.latest(filter, 1))[0];
  }

  async count(filter: Filter<Row>): Promise<number> {
    const [row] = await this.#run<{ count: number }>('count', { filter }, (where) =>
      this.#db
        .selectFrom(this.#name)
        .where(where)
        .select(({ fn }) => fn.countAll().as('count')),
    );
    return row?.count ?? 0;
  }

  async add(row: Row): Promise<Row> {
    await this.#run('add', { values: row }, () => this.#db.insertInto(this.#name).values(row));
    await this.#announce?.(row);
    return row;
  }

  async update(id: string, patch: Partial<Row>): Promise<Row> {
    return this.#found(id, (await this.updateAll(this.#byId(id), patch))[0]);
  }

  async updateAll(filter: Filter<Row>, patch: Partial<Row>): Promise<Row[]> {
    const rows = await this.#run('update', { values: patch, filter }, (where) =>
      this.#db.updateTable(this.#name).set(patch).where(where).returningAll(),
    );
    for (const row of rows) await this.#announce?.(row);
    return rows;
  }

  async remove(filter: Filter<Row>): Promise<void> {
    await this.#run('remove', { filter }, (where) => this.#db.deleteFrom(this.#name).where(where));
  }

  #run<Result = Row>(
    action: string,
    { values = {}, filter = {}, limit }: Given,
    build: (where: Where) => Compilable,
  ): Promise<Result[]> {
    const [set, conditions] = [withoutUndefined(values), Object.entries(withoutUndefined(filter))];
    const parameters = Object.values(set);
    let shape = `${action} ${this.#name} ${Object.keys(set)}`;
    for (const [field, value] of conditions) {
      const wanted = value === null ? [] : [value].flat();
      for (const each of wanted) parameters.push(each);
      shape += ` ${field} ${operatorFor(value)} ${wanted.length}`;
    }
    if (limit !== undefined) parameters.push(limit);
    const where: Where = (eb) => eb.and(conditions.map(([field, value]) => eb(field, operatorFor(value), value)));
    return runPrepared(this.#db, shape, parameters, () => build(where)) as Promise<Result[]>;
  }

  /** An id that is missing must match nothing, not everything. */
  #byId(id: string): Filter<Row> {
    return { [this.#key]: id ?? null } as Filter<Row>;
  }

  #found(id: string, row: Row | undefined): Row {
    if (!row) throw new CadreError('not-found', `None of the ${this.#name} has the id ${JSON.stringify(id)}.`);
    return row;
  }
}

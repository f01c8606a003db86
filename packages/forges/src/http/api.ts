import { parseJson } from '@cadre/protocol';
import * as z from 'zod';
import type { Purpose } from './failures.ts';
import type { Call, Host } from './host.ts';

const MAX_PAGES = 100;

export interface Paging {
  /** The query that asks for the largest page. */
  query: string;
  /** A page with fewer items is the last. */
  fullAt: number;
}

/** One repository's routes, whose answers are held to a schema. Paths follow `/repos/OWNER/NAME`. */
export class Api {
  /** `owner/name`. */
  readonly repository: string;
  readonly owner: string;
  readonly name: string;
  readonly siteUrl: string;
  readonly #host: Host;

  constructor(host: Host, repository: string) {
    this.#host = host;
    this.siteUrl = host.url;
    this.repository = repository;
    [this.owner = '', this.name = ''] = repository.split('/');
  }

  get<Value>(path: string, schema: z.ZodType<Value>, purpose: Purpose): Promise<Value> {
    return this.#json(this.#call(path, purpose), schema);
  }

  /** A route that is not the repository's. */
  getOutside<Value>(path: string, schema: z.ZodType<Value>, purpose: Purpose): Promise<Value> {
    return this.#json({ path, ...purpose }, schema);
  }

  post<Value>(path: string, body: object, schema: z.ZodType<Value>, purpose: Purpose): Promise<Value> {
    return this.#json({ ...this.#call(path, purpose), body, isWrite: true }, schema);
  }

  /** Pages are counted, since an unchanged page does not tell that another now follows it. */
  async list<Item>(path: string, page: z.ZodType<Item[]>, purpose: Purpose, paging: Paging): Promise<Item[]> {
    const all: Item[] = [];
    for (let number = 1; number <= MAX_PAGES; number++) {
      const items = await this.get(
        `${path}${path.includes('?') ? '&' : '?'}${paging.query}&page=${number}`,
        page,
        purpose,
      );
      all.push(...items);
      if (items.length < paging.fullAt) break;
    }
    return all;
  }

  download(path: string, purpose: Purpose): Promise<string> {
    return this.#host.ask({ ...this.#call(path, purpose), isDownload: true });
  }

  async graphql<Value>(query: string, variables: object, schema: z.ZodType<Value>, purpose: Purpose): Promise<Value> {
    const call = { ...this.#call('', purpose), path: undefined, body: { query, variables } };
    const text = await this.#host.ask(call);
    const { data, errors } = this.#parse(
      text,
      z.object({ data: z.unknown().optional(), errors: z.unknown().optional() }),
      call,
    );
    if (errors) throw this.#host.failures.refused(call, { status: 403, headers: {}, text });
    return this.#parse(JSON.stringify(data), schema, call);
  }

  #call(path: string, { to, area }: Purpose): Call {
    return { path: `/repos/${this.repository}${path}`, to: `${to} of ${this.repository}`, area };
  }

  async #json<Value>(call: Call, schema: z.ZodType<Value>): Promise<Value> {
    return this.#parse(await this.#host.ask(call), schema, call);
  }

  #parse<Value>(text: string, schema: z.ZodType<Value>, call: Call): Value {
    const parsed = schema.safeParse(parseJson(text));
    if (parsed.success) return parsed.data;
    throw this.#host.failures.strange(call);
  }
}

/** A branch's name as part of a path. */
export function pathOf(name: string): string {
  return name.split('/').map(encodeURIComponent).join('/');
}

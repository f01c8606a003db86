import type { Conversation, Entry } from '@cadre/protocol';
import { type RawBuilder, sql } from 'kysely';
import type { Db } from '../schema.ts';
import { listOf, quoted } from './lists.ts';

/** A message or reply, with the names of its attachments, and without its context, reasoning or calls. */
export interface Passage extends Pick<Conversation, 'project' | 'rootId' | 'title' | 'agentId'> {
  seq: number;
  at: number;
  conversationId: string;
  source: Extract<Entry, { kind: 'message' }>['source'] | 'reply';
  text: string;
}

export interface PassageQuery {
  /** Each matches the terms that begin with it. */
  prefixes: string[];
  project: string | undefined;
  /** Leaves out a conversation's entries from `seq` on. */
  except?: { conversationId: string; seq: number };
}

const MAX_SPELLINGS = 32;
const MATCHES_PER_READ = 200;
const SOURCE = sql`coalesce(e.data ->> 'source', e.data ->> 'kind')`;
const FILES = sql`(select group_concat('[' || (value ->> 'name') || ']', ' ') from json_each(e.data, '$.attachments'))`;
const TEXT = sql`concat_ws(' ', ${FILES}, nullif(e.data ->> 'text', ''))`;

function passages(sources: readonly Passage['source'][], condition: RawBuilder<unknown>): RawBuilder<Passage> {
  return sql`
    select e.seq, e.at, e."conversationId", ${SOURCE} as source, ${TEXT} as text,
      c.project, c."rootId", c.title, c."agentId"
    from events e cross join conversations c on c.id = e."conversationId"
    where e.type = 'entry' and ${SOURCE} in ${listOf(sources)} and ${TEXT} <> '' and ${condition}`;
}

/** The full-text index of what was said in conversations. It follows the journal at its own pace. */
export class Transcripts {
  readonly #db: Db;

  constructor(db: Db) {
    this.#db = db;
  }

  /** The journal has been indexed up to this `seq`. */
  async cursor(): Promise<number> {
    return (await this.#db.selectFrom('transcriptCursor').select('seq').executeTakeFirstOrThrow()).seq;
  }

  async add(entries: { seq: number; terms: string; words: string }[], cursor: number): Promise<void> {
    await sql`
      insert into "transcriptIndex" (rowid, terms, words)
      select value ->> 'seq', value ->> 'terms', value ->> 'words' from json_each(${JSON.stringify(entries)})
    `.execute(this.#db);
    await this.#db.updateTable('transcriptCursor').set({ seq: cursor }).execute();
  }

  /** Takes a conversation's entries from `fromSeq` on out of the index. They must still be in the journal. */
  async forget(conversationId: string, fromSeq = 0): Promise<void> {
    await sql`
      delete from "transcriptIndex" where rowid in (
        select seq from events where "conversationId" = ${conversationId} and type = 'entry' and seq >= ${fromSeq})
    `.execute(this.#db);
  }

  /** From `first` to `last` inclusive, oldest first. */
  between(sources: readonly Passage['source'][], first: number, last: number): Promise<Passage[]> {
    return this.#rows(passages(sources, sql`e.seq between ${first} and ${last} order by e.seq`));
  }

  /** What was said just before and just after a passage, in its conversation. */
  async beside(
    sources: readonly Passage['source'][],
    { conversationId, seq }: Passage,
    eachWay: number,
  ): Promise<{ before: Passage[]; after: Passage[] }> {
    const side = (range: RawBuilder<unknown>): Promise<Passage[]> =>
      this.#rows(passages(sources, sql`e."conversationId" = ${conversationId} and ${range} limit ${eachWay}`));
    const before = await side(sql`e.seq < ${seq} order by e.seq desc`);
    return { before: before.reverse(), after: await side(sql`e.seq > ${seq} order by e.seq`) };
  }

  /** The first entry that a conversation's model is still sent. */
  async firstInView(conversationId: string): Promise<number> {
    const [cut] = await this.#rows(sql<{ seq: number }>`
      select coalesce(e.data ->> 'keepsFrom', e.seq) as seq from events e
      where e."conversationId" = ${conversationId} and e.type = 'entry' and ${SOURCE} in ('cleared', 'summary')
      order by e.seq desc limit 1`);
    return cut?.seq ?? 0;
  }

  /** The passages that match any prefix, best first. */
  async matches(query: PassageQuery, limit: number): Promise<number[]> {
    const from = matching(query, `terms : (${query.prefixes.map(asPrefix).join(' OR ')})`);
    const rows = await this.#rows(sql<{ seq: number }>`select e.seq ${from} order by rank limit ${limit}`);
    return rows.map(({ seq }) => seq);
  }

  /**
   * By root conversation, the latest passage in or below it that matches one prefix of each group.
   * Latest first, which lets the search stop early.
   */
  async latestByRoot(groups: string[][], project: string | undefined, limit: number): Promise<Map<string, number>> {
    const anyOf = async (prefixes: string[]): Promise<string> =>
      `(${(await Promise.all(prefixes.map((prefix) => this.#spelledOut(prefix)))).join(' OR ')})`;
    const from = matching({ project }, (await Promise.all(groups.map(anyOf))).join(' AND '));
    const latest = new Map<string, number>();
    let before = groups.length > 0 ? Number.MAX_SAFE_INTEGER : undefined;
    while (before !== undefined && latest.size < limit) {
      const rows: { id: string; seq: number }[] = await this.#rows(sql`
        select c."rootId" as id, e.seq ${from}
        and i.rowid < cast(${before} as integer) and c."rootId" not in ${listOf([...latest.keys()])}
        order by i.rowid desc limit ${MATCHES_PER_READ}`);
      for (const { id, seq } of rows) if (!latest.has(id) && latest.size < limit) latest.set(id, seq);
      before = rows[MATCHES_PER_READ - 1]?.seq;
    }
    return latest;
  }

  /** SQLite reads every match of a prefix before it gives the first, but skips through the matches of whole terms. */
  async #spelledOut(prefix: string): Promise<string> {
    const firstFrom = (start: RawBuilder<unknown>): RawBuilder<string> => sql`(
      select term from "transcriptTerms" where term >= ${start} and term <= ${prefix} || char(1114111)
      order by term limit 1)`;
    const rows = await this.#rows(sql<{ word: string }>`
      with recursive found(word) as (
        select ${firstFrom(sql`${prefix}`)}
        union all select ${firstFrom(sql`word || char(1)`)} from found where word is not null limit ${MAX_SPELLINGS + 1})
      select word from found where word is not null`);
    if (rows.length === 0 || rows.length > MAX_SPELLINGS) return asPrefix(prefix);
    return `(${rows.map(({ word }) => quoted(word)).join(' OR ')})`;
  }

  async #rows<Row>(query: RawBuilder<Row>): Promise<Row[]> {
    return (await query.execute(this.#db)).rows;
  }
}

function asPrefix(prefix: string): string {
  return `${quoted(prefix)}*`;
}

function matching({ project, except }: Omit<PassageQuery, 'prefixes'>, match: string): RawBuilder<unknown> {
  return sql`
    from "transcriptIndex" i
    cross join events e on e.seq = i.rowid
    cross join conversations c on c.id = e."conversationId"
    where "transcriptIndex" match ${match}
    ${project === undefined ? sql`` : sql`and c.project = ${project}`}
    ${except ? sql`and not (c.id = ${except.conversationId} and e.seq >= ${except.seq})` : sql``}`;
}

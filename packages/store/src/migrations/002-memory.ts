import { type Kysely, sql } from 'kysely';

/** Text is split and stemmed before it gets here, so the tokenizer only has to split at spaces. */
const TERMS_ONLY = `terms, content = '', tokenize = "ascii tokenchars '@+#'"`;

const STATEMENTS = [
  `create table facts (
    seq integer primary key,
    id text not null unique,
    text text not null,
    scope text not null,
    project text,
    source text not null,
    "conversationId" text,
    "runId" text,
    "createdAt" bigint not null,
    "updatedAt" bigint not null,
    shelf text not null,
    fingerprint text not null,
    terms text not null
  )`,
  'create unique index facts_by_fingerprint on facts (fingerprint, shelf)',
  'create index facts_by_conversation on facts ("conversationId") where "conversationId" is not null',
  'create index facts_by_standing on facts (scope, source, "updatedAt")',
  `create virtual table "factIndex" using fts5 (${TERMS_ONLY}, detail = none, columnsize = 0)`,
  `create table vocabulary (
    term text not null,
    shelf text not null,
    facts integer not null,
    primary key (term, shelf)
  ) without rowid`,
  `create table tombstones (
    gist text not null,
    shelf text not null,
    reason text not null,
    primary key (gist, shelf, reason)
  ) without rowid`,
  `create table embeddings (
    seq integer primary key,
    model text not null,
    shelf text not null,
    signs blob not null,
    vector blob not null
  )`,
  'create index embeddings_by_model on embeddings (model, seq, shelf, signs)',
  `create virtual table "transcriptIndex" using fts5 (${TERMS_ONLY})`,
  `create virtual table "transcriptTerms" using fts5vocab ('transcriptIndex', 'instance')`,
  'create table "transcriptCursor" (seq integer not null)',
  'insert into "transcriptCursor" values (0)',
];

export async function up(db: Kysely<unknown>): Promise<void> {
  for (const statement of STATEMENTS) await sql.raw(statement).execute(db);
}

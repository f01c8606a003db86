import { type Kysely, sql } from 'kysely';

/** The index is built anew from the journal, now with words as they were written, and so that entries can leave it. */
const STATEMENTS = [
  'drop table "transcriptTerms"',
  'drop table "transcriptIndex"',
  `create virtual table "transcriptIndex" using fts5 (
    terms, words, content = '', contentless_delete = 1, tokenize = "ascii tokenchars '@+#'"
  )`,
  `create virtual table "transcriptTerms" using fts5vocab ('transcriptIndex', 'instance')`,
  'update "transcriptCursor" set seq = 0',
];

export async function up(db: Kysely<unknown>): Promise<void> {
  for (const statement of STATEMENTS) await sql.raw(statement).execute(db);
}

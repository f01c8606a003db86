import { rmSync } from 'node:fs';
import { CadreError } from '@cadre/protocol';
import { type Migration, sql } from 'kysely';
import type { Db } from './schema.ts';

async function versionOf(db: Db): Promise<number> {
  const { rows } = await sql<{ user_version: number }>`pragma user_version`.execute(db);
  return rows[0]?.user_version ?? 0;
}

/** Applies the missing migrations, all or none, after copying a database that already holds data. */
export async function migrate(db: Db, file: string, migrations: Migration[]): Promise<void> {
  const found = await versionOf(db);
  if (found === migrations.length) return;
  if (found > migrations.length) {
    throw new CadreError(
      'invalid-config',
      `${file} was written by a newer Cadre (format ${found}; this one reads up to ${migrations.length}). Upgrade Cadre.`,
    );
  }
  if (found > 0) {
    const copy = `${file}.format-${found}.${process.pid}.backup`;
    rmSync(copy, { force: true });
    await sql`vacuum into ${copy}`.execute(db);
  }
  await db.transaction().execute(async (transaction) => {
    // Another process may have migrated while this one waited for the lock.
    for (const migration of migrations.slice(await versionOf(transaction))) await migration.up(transaction);
    await sql`pragma user_version = ${sql.lit(migrations.length)}`.execute(transaction);
  });
}

import { type Kysely, sql } from 'kysely';

const STATEMENTS = [
  `create table branches (
    id text primary key,
    name text not null,
    project text not null,
    checkout text not null,
    base text not null,
    "conversationId" text not null,
    issue integer,
    "pullRequest" json,
    problem text,
    heard json not null,
    repairs integer not null,
    "createdAt" bigint not null,
    "updatedAt" bigint not null
  )`,
  'create unique index branches_by_name on branches (checkout, name)',
  'create table raises (period text primary key, usd double precision not null)',
  'alter table conversations add column branch text',
  'alter table conversations add column "isDeleted" boolean not null default 0',
  'alter table requests add column publishes text',
  'create index requests_by_conversation on requests ("conversationId", id)',
  'alter table runs add column wait json',
  'alter table jobs add column wait json',
  'create index runs_by_status on runs (status)',
  'alter table changes add column branch text',
  'alter table changes add column "commit" text',
  'alter table changes add column merges text',
];

export async function up(db: Kysely<unknown>): Promise<void> {
  for (const statement of STATEMENTS) await sql.raw(statement).execute(db);
}

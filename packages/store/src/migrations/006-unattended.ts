import { type Kysely, sql } from 'kysely';

const STATEMENTS = [
  `create table contests (
    id text primary key,
    "conversationId" text not null,
    "requestId" text not null,
    task text not null,
    attempts json not null,
    green json not null,
    "isDecided" boolean not null,
    chosen text,
    reason text not null,
    "createdAt" bigint not null
  )`,
  'create index contests_by_conversation on contests ("conversationId")',
  `create table "automationRuns" (
    id text primary key,
    automation text not null,
    occasion text not null,
    "conversationId" text,
    "requestId" text,
    problem text,
    base text,
    "startedAt" bigint not null
  )`,
  'create unique index runs_by_occasion on "automationRuns" (automation, occasion)',
  'create index automation_runs_by_request on "automationRuns" ("requestId")',
  'create table schedules (automation text primary key, terms text not null, since bigint not null)',
  'create table notices (id text primary key, title text not null, link text not null, "needsYou" boolean not null)',
  `alter table changes add column reviews json not null default '[]'`,
  'alter table changes add column "contestId" text',
  'alter table changes add column awaits text',
];

export async function up(db: Kysely<unknown>): Promise<void> {
  for (const statement of STATEMENTS) await sql.raw(statement).execute(db);
}

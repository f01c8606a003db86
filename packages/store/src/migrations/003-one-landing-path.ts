import { type Kysely, sql } from 'kysely';

const EDITED_IN_PLACE = 'It was edited in the checkout itself by an earlier Cadre, and has not passed the checks.';

/** A writer's draft becomes part of its change. What a writer had edited in the checkout stays there, as landed. */
export async function up(db: Kysely<unknown>): Promise<void> {
  const statements = [
    sql`alter table changes add column progress json`,
    sql`alter table changes add column notes json not null default '[]'`,
    sql`alter table changes add column discards json not null default '[]'`,
    sql`alter table changes add column "order" text`,
    sql`alter table changes drop column unfinished`,
    sql`alter table conversations drop column isolated`,
    sql`alter table runs add column "stoppedBy" text`,
    sql`update runs set "stoppedBy" = 'parent' where notes like '%"stopped-with-parent"%'`,
    sql`alter table tasks add column "isInterrupted" boolean not null default 0`,
    sql`update tasks set "isInterrupted" = 1 where blocked = 'The user interrupted its member.'`,
    sql`alter table requests add column "needsPlan" boolean not null default 0`,
    sql`alter table requests add column "isCard" boolean not null default 0`,
    sql`update requests set "isCard" = 1 from tasks t
        where t."requestId" = requests.id and t."teamId" is null and t.title = requests.title
          and not exists (select 1 from runs where "requestId" = requests.id and "startedAt" < t."createdAt")`,
    sql`create index changes_by_status on changes (status)`,
    sql`create index jobs_by_status on jobs (status)`,

    sql`insert into changes (id, "requestId", "conversationId", "runId", "taskId", agent, title, project, status, files,
          head, rounds, "createdAt", "updatedAt")
        select d."changeId", r."requestId", c.id, r.id, t.id, c."agentId",
          coalesce(t.title, iif(c."parentId" is null, q.title, c.title)), c.project, 'open', d.touched,
          d.head, 0, d."startedAt", d."startedAt"
        from drafts d
          join conversations c on c.id = d."conversationId"
          join runs r on r.id = (select max(id) from runs where "conversationId" = c.id)
          join requests q on q.id = r."requestId"
          left join tasks t on t.id = (select max(id) from tasks where "conversationId" = c.id and status = 'in_progress')
        where d."changeId" not in (select id from changes) and (d.isolated or d.base != d.seen or d.touched != '[]')`,
    sql`update changes set progress = json_object(
          'base', d.base, 'conflicts', json(d.conflicts), 'resetTo', d."resetTo", 'written', json(d.touched))
        from drafts d where d."changeId" = changes.id and d.isolated and changes.status != 'landed'`,
    sql`update changes set status = 'landed', reason = ${EDITED_IN_PLACE},
          work = iif(d.seen is null, null, json_object('base', d.base, 'tree', d.seen))
        from drafts d where d."changeId" = changes.id and not d.isolated`,
    sql`drop table drafts`,
    sql`update approvals set key = c.id || ':' || (c.work ->> 'tree')
        from changes c where c.id = approvals.question ->> 'changeId' and c.status = 'review' and approvals.status = 'pending'`,
  ];
  for (const statement of statements) await statement.execute(db);
}

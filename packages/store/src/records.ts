import type {
  Approval,
  AutomationRun,
  Branch,
  Change,
  Contest,
  Conversation,
  Mail,
  Member,
  Request,
  Run,
  Task,
  Team,
  TeamNote,
} from '@cadre/protocol';
import type { SelectQueryBuilder } from 'kysely';
import { Journal } from './journal.ts';
import { Embeddings } from './memory/embeddings.ts';
import { Facts } from './memory/facts.ts';
import { Transcripts } from './memory/transcripts.ts';
import type { Db, Job, Notice, ProjectRecord, Raise, Schedule, Schema } from './schema.ts';
import { Spending } from './spending.ts';
import { Table } from './table.ts';

/** Everything stored, on one handle: the whole database for reading, or a transaction for writing. */
export class Records {
  readonly #db: () => Db;
  readonly journal: Journal;

  /** `db` is asked for at each use. */
  constructor(db: () => Db) {
    this.#db = db;
    this.journal = new Journal(db);
  }

  get conversations(): Table<Conversation> {
    return new Table(this.#db(), 'conversations', 'id', (row) =>
      this.journal.append('conversation', { conversationId: row.id, requestId: row.requestId }, row),
    );
  }

  get requests(): Table<Request> {
    return new Table(this.#db(), 'requests', 'id', (row) =>
      this.journal.append('request', { conversationId: row.conversationId, requestId: row.id }, row),
    );
  }

  get runs(): Table<Run> {
    return new Table(this.#db(), 'runs', 'id', (row) => this.journal.append('run', { ...row, runId: row.id }, row));
  }

  get approvals(): Table<Approval> {
    return new Table(this.#db(), 'approvals', 'id', (row) => this.journal.append('approval', row, row));
  }

  get changes(): Table<Change> {
    return new Table(this.#db(), 'changes', 'id', (row) => this.journal.append('change', row, row));
  }

  get tasks(): Table<Task> {
    return new Table(this.#db(), 'tasks', 'id', (row) =>
      this.journal.append('task', { conversationId: row.assignerId, requestId: row.requestId }, row),
    );
  }

  get teams(): Table<Team> {
    return new Table(this.#db(), 'teams', 'id', (row) =>
      this.journal.append('team', { conversationId: row.leadId, requestId: row.requestId }, row),
    );
  }

  get members(): Table<Member> {
    return new Table(this.#db(), 'members', 'conversationId', (row) => this.journal.append('member', row, row));
  }

  get jobs(): Table<Job> {
    return new Table(this.#db(), 'jobs', 'id', ({ id, kind, status, outcome, ...scope }) =>
      this.journal.append('job', scope, { id, kind, status, outcome }),
    );
  }

  get branches(): Table<Branch> {
    return new Table(this.#db(), 'branches', 'id', (row) =>
      this.journal.append('branch', { conversationId: row.conversationId }, row),
    );
  }

  get contests(): Table<Contest> {
    return new Table(this.#db(), 'contests', 'id', (row) => this.journal.append('contest', row, row));
  }

  get automationRuns(): Table<AutomationRun> {
    return new Table(this.#db(), 'automationRuns', 'id', (row) =>
      this.journal.append('automation', { conversationId: row.conversationId ?? '' }, row),
    );
  }

  get schedules(): Table<Schedule> {
    return new Table(this.#db(), 'schedules', 'automation');
  }

  get notices(): Table<Notice> {
    return new Table(this.#db(), 'notices', 'id');
  }

  get raises(): Table<Raise> {
    return new Table(this.#db(), 'raises', 'period');
  }

  get inbox(): Table<Mail> {
    return new Table(this.#db(), 'inbox', 'id');
  }

  get projects(): Table<ProjectRecord> {
    return new Table(this.#db(), 'projects', 'path');
  }

  get notes(): Table<TeamNote> {
    return new Table(this.#db(), 'notes', 'updatedAt');
  }

  get spending(): Spending {
    return new Spending(this.#db());
  }

  get facts(): Facts {
    return new Facts(this.#db());
  }

  get embeddings(): Embeddings {
    return new Embeddings(this.#db());
  }

  get transcripts(): Transcripts {
    return new Transcripts(this.#db());
  }

  async addMail(mail: Omit<Mail, 'id'>): Promise<void> {
    const { id } = await this.#db().insertInto('inbox').values(mail).returning('id').executeTakeFirstOrThrow();
    await this.journal.append('mail', mail, { id });
  }

  /** No event: the run's own says as much. */
  async countRun(requestId: string): Promise<void> {
    await this.#db()
      .updateTable('requests')
      .set((eb) => ({ runs: eb('runs', '+', 1) }))
      .where('id', '=', requestId)
      .execute();
  }

  /** For a project whose folder has been renamed. No events: nothing has happened to its work. */
  async moveProject(from: Pick<Conversation, 'project' | 'checkout'>, to: typeof from): Promise<void> {
    const db = this.#db();
    const { project, checkout } = to;
    await db.updateTable('conversations').set(to).where('project', '=', from.project).execute();
    await db.updateTable('requests').set({ checkout }).where('checkout', '=', from.checkout).execute();
    for (const table of ['changes', 'tasks', 'approvals'] as const) {
      await db.updateTable(table).set({ project }).where('project', '=', from.project).execute();
    }
    await db.updateTable('branches').set(to).where('project', '=', from.project).execute();
    await this.projects.remove({ path: project });
    await this.projects.updateAll({ path: from.project }, { path: project });
  }

  async putNote(note: TeamNote): Promise<void> {
    await this.notes.remove({ rootId: note.rootId, category: note.category, key: note.key });
    await this.notes.add(note);
    await this.journal.append('note', { conversationId: note.rootId }, note);
  }

  /** Conversations with no parent, most recently active first. */
  rootConversations(project: string | undefined, limit: number): Promise<Conversation[]> {
    return this.#latestRoots(project, limit).selectAll().execute();
  }

  rootTitles(project: string | undefined, limit: number): Promise<Pick<Conversation, 'id' | 'title'>[]> {
    return this.#latestRoots(project, limit).select(['id', 'title']).execute();
  }

  #latestRoots(project: string | undefined, limit: number): SelectQueryBuilder<Schema, 'conversations', object> {
    const roots = this.#db().selectFrom('conversations').where('parentId', 'is', null).where('isDeleted', '=', false);
    const inProject = project === undefined ? roots : roots.where('project', '=', project);
    return inProject.orderBy('updatedAt', 'desc').limit(limit);
  }
}

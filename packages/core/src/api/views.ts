import type { Conversation, ConversationSummary, Overview, ResponseOf, Wait } from '@cadre/protocol';
import type { Records } from '@cadre/store';
import { standingsWhere } from '../changes/contest.ts';
import { locateIfGiven } from '../host/locate.ts';
import type { Services } from '../host/services.ts';
import { requireConversation } from '../requests/conversations.ts';
import { haltsOf, presentHalts } from '../requests/halts.ts';
import { busyWith } from '../requests/mail.ts';
import { emptyReport } from './report.ts';

const MAX_IN_OVERVIEW = 500;

/** By conversation. A root also waits for whatever waits below it. */
async function waitsOf(records: Records): Promise<Map<string, Wait>> {
  const actors = [
    ...(await records.jobs.all({ status: 'queued' })),
    ...(await records.runs.all({ status: 'running' })),
  ];
  const own = new Map(actors.flatMap(({ conversationId, wait }) => (wait ? [[conversationId, wait] as const] : [])));
  const waiting = await records.conversations.all({ id: [...own.keys()] });
  return new Map([...waiting.map(({ id, rootId }) => [rootId, own.get(id) as Wait] as const), ...own]);
}

/** A root conversation is at work for as long as its latest request is, or anything below it. */
export async function withStates(
  { homeSettings }: Services,
  records: Records,
  conversations: Conversation[],
): Promise<ConversationSummary[]> {
  const halts = await presentHalts(records, conversations, () => homeSettings().config.budget);
  const waits = await waitsOf(records);
  const busy = await busyWith(
    records,
    conversations.map(({ id }) => id),
  );
  const asking = new Set(
    (await records.approvals.all({ status: 'pending' })).flatMap(({ conversationId, rootId }) => [
      conversationId,
      rootId,
    ]),
  );
  const origins = (await records.requests.all({ settled: false })).map(({ conversationId }) => conversationId);
  const open = new Set((await records.conversations.all({ id: origins })).flatMap(({ id, rootId }) => [id, rootId]));
  return conversations.map((conversation) => {
    const { id } = conversation;
    return {
      ...conversation,
      state: asking.has(id) ? 'needs_approval' : busy.has(id) || open.has(id) ? 'running' : 'idle',
      halt: halts.get(id) ?? null,
      wait: waits.get(id) ?? null,
    };
  });
}

async function gatesOf(records: Records, rootId: string): Promise<Overview['gates']> {
  const gates = new Map<string, Overview['gates'][number]>();
  for (const { at, data } of await records.journal.of('gate', [rootId])) {
    gates.set(data.id, { ...data, startedAt: gates.get(data.id)?.startedAt ?? at, endedAt: data.result ? at : null });
  }
  return [...gates.values()].slice(-MAX_IN_OVERVIEW);
}

/** What agents wrote to each other, dated by when it was read or, if it still waits, sent. */
async function mailOf(records: Records, ids: string[]): Promise<Overview['mail']> {
  const read = await records.journal.mail(ids);
  const waiting = (await records.inbox.all({ conversationId: ids })).filter(({ message }) => message.source === 'mail');
  const arrivals = await records.journal.of('mail', [...new Set(waiting.map(({ conversationId }) => conversationId))]);
  const unread = waiting.flatMap(({ id, message }) => {
    const arrival = arrivals.findLast(({ data }) => data.id === id);
    return arrival ? { ...arrival, data: message } : [];
  });
  return [...read, ...unread]
    .flatMap(({ seq, at, type, conversationId: toId, data }) =>
      data.kind === 'message'
        ? { seq, at, from: data.from ?? '', toId, text: data.text, isRead: type === 'entry' }
        : [],
    )
    .sort((a, b) => a.seq - b.seq);
}

async function questionsOf(records: Records, ids: string[]): Promise<Overview['questions']> {
  return (await records.approvals.all({ conversationId: ids, status: ['answered', 'withdrawn'] }))
    .flatMap(({ id, conversationId, question, answer, createdAt }) =>
      question.kind === 'question' ? { id, conversationId, question: question.question, answer, createdAt } : [],
    )
    .slice(-MAX_IN_OVERVIEW);
}

/** What a client is shown of conversations. */
export class Views {
  readonly #services: Services;

  constructor(services: Services) {
    this.#services = services;
  }

  async list({
    cwd,
    q,
    limit,
  }: {
    cwd?: string;
    q?: string;
    limit: number;
  }): Promise<ResponseOf<'GET /conversations'>['conversations']> {
    const { store, memory } = this.#services;
    const project = locateIfGiven(this.#services, cwd)?.project;
    if (!q?.trim()) return withStates(this.#services, store.read, await store.read.rootConversations(project, limit));
    const found = await memory.findConversations({ q, project, limit });
    const summaries = await withStates(
      this.#services,
      store.read,
      await store.read.conversations.all({ id: found.map(({ id }) => id) }),
    );
    return found.flatMap(({ id, match }) => summaries.filter((one) => one.id === id).map((one) => ({ ...one, match })));
  }

  async transcript(
    id: string,
    { before, limit }: { before?: number; limit: number },
  ): Promise<ResponseOf<'GET /conversations/:id/transcript'>> {
    const { store, streams } = this.#services;
    // One transaction, so that a message is in exactly one of the inbox and the entries.
    return store.snapshot(async (tx) => {
      const [conversation] = await withStates(this.#services, tx, [await requireConversation(tx, id)]);
      const entries = await tx.journal.entries(id, limit + 1, before);
      return {
        conversation: conversation as ConversationSummary,
        entries: entries.slice(-limit).map(({ entry, ...stored }) => ({
          ...stored,
          entry: entry.kind === 'reply' ? { ...entry, replay: undefined } : entry,
        })),
        hasEarlier: entries.length > limit,
        inbox: await tx.inbox.all({ conversationId: id }),
        streaming: streams.partial(id),
      };
    });
  }

  /** The latest of all that is under the conversation's root. */
  async overview(id: string): Promise<Overview> {
    const { read } = this.#services.store;
    const { rootId } = await requireConversation(read, id);
    const root = await read.conversations.get(rootId);
    const below = (await read.conversations.latest({ rootId, isDeleted: false }, MAX_IN_OVERVIEW)).filter(
      (other) => other.id !== rootId,
    );
    const family = [root, ...below.reverse()];
    const ids = family.map((conversation) => conversation.id);
    const spent = new Map(
      (await read.spending.byConversation(ids)).map(({ conversationId, ...usage }) => [conversationId, usage]),
    );
    const teams = await read.teams.all({ leadId: ids });
    return {
      conversations: (await withStates(this.#services, read, family)).map((summary) => ({
        ...summary,
        usage: spent.get(summary.id) ?? emptyReport(id).usage,
      })),
      requests: (await read.requests.latest({ conversationId: ids }, MAX_IN_OVERVIEW)).reverse(),
      halts: await haltsOf(read, root, () => this.#services.homeSettings().config.budget),
      runs: (await read.runs.latest({ conversationId: ids }, MAX_IN_OVERVIEW)).reverse(),
      changes: (await read.changes.latest({ conversationId: ids }, MAX_IN_OVERVIEW)).reverse(),
      gates: await gatesOf(read, rootId),
      contests: await standingsWhere(read, { conversationId: ids }),
      teams,
      members: await read.members.all({ conversationId: ids }),
      tasks: await read.tasks.all({ assignerId: ids }),
      notes: await read.notes.all({ rootId }),
      questions: await questionsOf(read, ids.slice(1)),
      mail: await mailOf(read, teams.length > 0 ? ids : []),
    };
  }
}

// The same reads in a small home and in one with 10,000 conversations and a million entries.
import { newId, Store } from '@cadre/store';
import type { World } from '../test/support/world.ts';
import { elapsedMs, inWorld, medianMs } from './measure.ts';

const ENTRIES_EACH = 100;

/** Fills the home with copies of a real conversation's records. */
async function fill(world: World, modelId: string, conversations: number): Promise<void> {
  const store = await Store.open(world.home);
  const conversation = await store.read.conversations.get(modelId);
  const request = await store.read.requests.get(conversation.requestId ?? '');
  const [run] = await store.read.runs.all({ conversationId: modelId });
  const entries = await store.read.journal.entries(modelId, 2);
  for (let index = 0; index < conversations && run; index += 1) {
    const scope = { conversationId: newId(), requestId: newId(), runId: newId() };
    const { conversationId: id, requestId, runId } = scope;
    await store.write(async (tx) => {
      await tx.conversations.add({ ...conversation, id, rootId: id, kind: 'chat', requestId, title: `Topic ${index}` });
      await tx.requests.add({ ...request, id: requestId, conversationId: id });
      await tx.runs.add({ ...run, id: runId, conversationId: id, requestId });
      for (let line = 0; line < ENTRIES_EACH; line += 1) {
        const entry = entries[line % 2]?.entry;
        const text = `Line ${line} about invoice${index % 977} and the warehouse${line % 13} export.`;
        if (entry && 'text' in entry) await tx.journal.append('entry', scope, { ...entry, text });
      }
    });
  }
  await store.close();
}

const table: Record<string, Record<string, number>> = {};
for (const conversations of [100, 10_000]) {
  await inWorld({}, async (world) => {
    const { conversationId: id } = await world.run();
    await fill(world, id, conversations);
    const note = (what: string, ms: number): void => {
      table[what] = { ...table[what], [`${conversations} conversations, ms`]: Math.round(ms * 10) / 10 };
    };
    note('cadre run', await medianMs(5, () => world.run()));
    note('cadre serve, to its link', await medianMs(5, async () => (await world.serve()).kill()));
    const { api, overview } = await world.serve();
    const cwd = world.project;
    const search = (): Promise<unknown> => api('GET /conversations', { query: { cwd, q: 'invoice42 export' } });
    note('List a project’s conversations', await medianMs(21, () => api('GET /conversations', { query: { cwd } })));
    note('List all conversations', await medianMs(21, () => api('GET /conversations')));
    note(
      'Open a thread',
      await medianMs(21, () => Promise.all([api('GET /conversations/:id/transcript', { id }), overview(id)])),
    );
    note('First search, with all of the home unindexed', await elapsedMs(search));
    note('Search', await medianMs(21, search));
  });
}
console.table(table);

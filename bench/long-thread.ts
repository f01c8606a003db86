import { newId, Store } from '@cadre/store';
import type { World } from '../test/support/world.ts';

export const LAST_WORDS = 'This is the last reply.';

/** Stores copies of a thread's only exchange until it has so many messages. Each is a request of its own, as in use. */
export async function lengthen(world: World, conversationId: string, messages: number): Promise<void> {
  const store = await Store.open(world.home);
  await store.write(async (tx) => {
    const [run] = await tx.runs.all({ conversationId });
    const exchange = await tx.journal.entries(conversationId, 2);
    for (let count = 4; run && count <= messages; count += 2) {
      const request = await tx.requests.add({ ...(await tx.requests.get(run.requestId)), id: newId() });
      const { id: runId } = await tx.runs.add({ ...run, id: newId(), requestId: request.id });
      for (const { entry } of exchange) {
        const copy =
          entry.kind === 'message'
            ? { ...entry, context: undefined }
            : { ...entry, ...(count === messages && { text: LAST_WORDS }) };
        await tx.journal.append('entry', { conversationId, runId }, copy);
      }
    }
  });
  await store.close();
}

// One more message to a short thread and to a long one, all of which is sent to the model.
import { Store } from '@cadre/store';
import { say } from '../test/support/script.ts';
import { lengthen } from './long-thread.ts';
import { inWorld, median, repeated, unlimited } from './measure.ts';

const QUESTION = 'Where is the total computed?';
const ANSWER = 'The total is computed in `cart.js`, and each line is checked before the order is stored. '.repeat(3);
const ROUNDS = 9;

const table: Record<string, Record<string, number>> = {};
for (const messages of [20, 2000]) {
  await inWorld({ script: { lead: say(ANSWER) } }, async (world) => {
    unlimited(world);
    const { conversationId: id } = await world.run(QUESTION);
    await lengthen(world, id, messages);
    /** `job` gives the time at which it was done. The scripted model's own time is left out. */
    const measure = async (what: string, job: () => Promise<number>): Promise<void> => {
      const times = await repeated(ROUNDS, async () => {
        const [start, end] = [Date.now(), await job()];
        const { startedAt = 0, endedAt = 0 } = world.calls('lead').at(-1) ?? {};
        return end - start - (endedAt - startedAt);
      });
      table[what] = { ...table[what], [`${messages} messages, ms`]: median(times) };
    };

    await measure('cadre run', () => world.run(QUESTION).then(Date.now));
    const { send, settled } = await world.serve();
    const store = await Store.open(world.home);
    await measure('The API, until the request has settled', async () => {
      await send(id, QUESTION);
      await settled(id);
      return (await store.read.journal.of('request', [id])).at(-1)?.at ?? Number.NaN;
    });
    await store.close();
  });
}
console.table(table);

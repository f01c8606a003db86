// How soon the command answers, and how soon a warm server turns a message into a model request.
import { spawnSync } from 'node:child_process';
import { CADRE_BIN } from '../test/support/process.ts';
import { inWorld, median, medianMs, percentile, repeated } from './measure.ts';

let arrivedAt = 0;
const noteArrival = (): undefined => {
  arrivedAt = performance.now();
};

await inWorld({ script: { lead: noteArrival } }, async (world) => {
  const nodeMs = (...args: string[]): Promise<number> =>
    medianMs(21, () => spawnSync(process.execPath, args, { env: world.env }));
  const [empty, help] = [await nodeMs('-e', '0'), await nodeMs(CADRE_BIN, '--help')];

  const server = await world.serve();
  const delays = await repeated(120, async () => {
    const { id } = await server.api('POST /conversations', { body: { agentId: 'lead', cwd: world.project } });
    const sentAt = performance.now();
    await server.send(id, 'Hello.');
    await server.settled(id);
    return arrivedAt - sentAt;
  });
  const warm = delays.slice(20);
  console.table({
    'An empty Node start, ms': empty,
    'cadre --help, ms': help,
    'Message sent to model request, median ms': Number(median(warm).toFixed(1)),
    'The same, 95th percentile': Number(percentile(warm, 0.95).toFixed(1)),
  });
});

// How soon the command answers, and how soon a warm server turns a message into a model request.
import { spawnSync } from 'node:child_process';
import { CADRE_BIN } from '../test/support/process.ts';
import { elapsedMs, inWorld, median, percentile, repeated } from './measure.ts';

let arrivedAt = 0;
const noteArrival = (): undefined => {
  arrivedAt = performance.now();
};

await inWorld({ script: { lead: noteArrival } }, async (world) => {
  const nodeMs = (...args: string[]): Promise<number> =>
    elapsedMs(() => spawnSync(process.execPath, args, { env: world.env }));
  // In turns, so that a change in the machine's load meets both.
  const starts = await repeated(41, async () => ({
    empty: await nodeMs('-e', '0'),
    help: await nodeMs(CADRE_BIN, '--help'),
  }));
  const startMs = (which: 'empty' | 'help'): number => Number(median(starts.map((pair) => pair[which])).toFixed(1));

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
    'An empty Node start, ms': startMs('empty'),
    'cadre --help, ms': startMs('help'),
    'Message sent to model request, median ms': Number(median(warm).toFixed(1)),
    'The same, 95th percentile': Number(percentile(warm, 0.95).toFixed(1)),
  });
});

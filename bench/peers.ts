// The same fan-out in Cadre, which stores every step, and in two agent libraries that store nothing.
import { fileURLToPath } from 'node:url';
import { cadreOn, costOf, fanOut } from './fan-out.ts';
import { inWorld, unlimited } from './measure.ts';

const table: Record<string, Record<string, string>> = {};
for (const size of [
  { agents: 8, reads: 10 },
  { agents: 64, reads: 10 },
  { agents: 4, reads: 100 },
]) {
  await inWorld(fanOut(size), async (world) => {
    unlimited(world);
    const peer = (name: string): string[] => [
      fileURLToPath(new URL(`peers/${name}.mjs`, import.meta.url)),
      `${world.model.url}/local/v1`,
    ];
    table[`${size.agents} × ${size.reads}`] = {
      Cadre: await costOf(world, cadreOn('local/m'), size),
      'Vercel AI SDK': await costOf(world, peer('ai-sdk'), size),
      'OpenAI Agents SDK': await costOf(world, peer('openai-agents'), size),
    };
  });
}
console.table(table);

// One fan-out on each wire format, with replies that come at once and with 2 ms between their frames.
import { cadreOn, costOf, fanOut } from './fan-out.ts';
import { inWorld, unlimited } from './measure.ts';

const WIRES = { 'Anthropic Messages': 'claude/m', 'OpenAI Responses': 'gpt/m', 'Chat Completions': 'local/m' };
const size = { agents: 16, reads: 10 };

const table: Record<string, Record<string, string>> = {};
for (const [pace, paceMs] of Object.entries({ instant: undefined, paced: 2 })) {
  await inWorld(fanOut(size, paceMs), async (world) => {
    unlimited(world);
    for (const [wire, model] of Object.entries(WIRES))
      table[wire] = { ...table[wire], [pace]: await costOf(world, cadreOn(model), size) };
  });
}
console.table(table);

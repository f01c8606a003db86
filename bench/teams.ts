// 200 tasks of uneven length on 16 members, against the best that any schedule could do.
import assert from 'node:assert/strict';
import type { ModelCall, ScriptedReply } from '@cadre/testkit';
import { plan, task } from '../test/support/script.ts';
import { READER } from '../test/support/world.ts';
import { inWorld, unlimited } from './measure.ts';

const MEMBERS = 16;
const durations = Array.from({ length: 200 }, (_, index) => 500 + ((index * 37) % 11) * 100);
const dependencyOf = (index: number): number | undefined => (index >= 40 && index % 2 ? index - 40 : undefined);
const chainMs = (index: number | undefined): number =>
  index === undefined ? 0 : (durations[index] ?? 0) + chainMs(dependencyOf(index));

const members = Array.from({ length: MEMBERS }, (_, index) => ({ name: `m${index}`, agentId: 'worker' }));
const tasks = durations.map((_, index) =>
  task(`${index}`, undefined, ...[dependencyOf(index) ?? []].flat().map(String)),
);
const worker = ({ latest }: ModelCall): ScriptedReply => ({
  text: 'Done.',
  delayMs: durations[Number(/job_(\d+)/.exec(latest)?.[1])],
});

await inWorld({ agents: { worker: READER }, script: { 'job:plan': plan(members, tasks), worker } }, async (world) => {
  unlimited(world);
  assert.equal((await world.run('/team Work.')).status, 'completed');
  const tookMs = (world.calls('lead')[0]?.startedAt ?? 0) - (world.calls('job:plan')[0]?.endedAt ?? 0);
  const idealMs = Math.max(
    durations.reduce((sum, ms) => sum + ms) / MEMBERS,
    ...durations.map((_, index) => chainMs(index)),
  );
  console.table({
    'From the plan to the lead’s summary, ms': tookMs,
    'The ideal schedule, ms': idealMs,
    Ratio: Number((tookMs / idealMs).toFixed(3)),
    'Model calls beyond one for each task, the plan and the summary':
      world.model.requests.length - durations.length - 2,
  });
});

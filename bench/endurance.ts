// 1,000 requests in a row on one server; every twentieth has two writers in worktrees.
import assert from 'node:assert/strict';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import type { ModelCall, ScriptedReply } from '@cadre/testkit';
import { delegate, read, write } from '../test/support/script.ts';
import { WRITER } from '../test/support/world.ts';
import { inWorld, unlimited, vitals } from './measure.ts';

let written = 0;
const script = {
  lead: [({ latest }: ModelCall): ScriptedReply => (/Write/.test(latest) ? delegate('writer', 'writer') : read())],
  writer: [(): ScriptedReply => write(`file-${++written}.txt`, 'text')],
};

await inWorld({ agents: { writer: WRITER }, script }, async (world) => {
  unlimited(world, { agent: { verifyCommands: ['true'] } });
  const server = await world.serve();
  const table: Record<string, object> = {};
  for (let count = 1; count <= 1000; count += 1) {
    assert.equal((await server.settled(await server.begin(count % 20 ? 'Read.' : 'Write.'))).status, 'completed');
    world.model.requests.length = 0;
    if (count % 200) continue;
    const { rssMiB, handles } = vitals(server.child.pid);
    const worktrees = readdirSync(join(world.root, 'user'), { recursive: true, encoding: 'utf8' }).filter((path) =>
      path.endsWith('/record.json'),
    ).length;
    table[`After ${count}`] = {
      rssMiB,
      handles,
      worktrees,
      databaseKiB: statSync(join(world.home, 'cadre.db')).size / 1024,
    };
  }
  console.table(table);
});

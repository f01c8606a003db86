// Each feature through the command line and the API, at a usual size and at ten times that.
import assert from 'node:assert/strict';
import type { ScriptedReply } from '@cadre/testkit';
import { delegate, inOneReply, plan, sh, task, use, write } from '../test/support/script.ts';
import { READER, WRITER } from '../test/support/world.ts';
import { elapsedMs, inWorld, unlimited } from './measure.ts';

const table: Record<string, Record<string, number>> = {};

for (const scale of [1, 10]) {
  const many = <Item>(usual: number, make: (index: number) => Item): Item[] =>
    Array.from({ length: usual * scale }, (_, index) => make(index));
  let serial = 0;
  const writeFiles = (usual: number): ScriptedReply =>
    inOneReply(...many(usual, () => write(`new/${++serial}.ts`, 'const a = 1;\n'.repeat(50))));
  const requests: Record<string, () => ScriptedReply> = {
    'Two writers, 5 files each': () => delegate('writer', 'writer'),
    '3 writers, 1 file each': () => delegate(...many(3, () => 'brief')),
    'A colleague writes 5 files': () => writeFiles(5),
    'A colleague runs 5 commands': () => inOneReply(...many(5, () => sh('true'))),
    '5 searches': () => inOneReply(...many(5, (index) => use('grep', { pattern: `value${index}\\b` }))),
    '5 cards': () =>
      inOneReply(...many(5, () => use('assign_task', { title: 'Card', goalDescription: 'Look.', agentId: 'reader' }))),
    'A team with 10 tasks': () => use('propose_team', { goalDescription: 'Look.', complexity: 'simple' }),
  };
  const options = {
    agents: {
      writer: WRITER,
      brief: WRITER,
      reader: READER,
      ...Object.fromEntries(many(10, (index) => [`agent-${index}`, READER])),
    },
    files: Object.fromEntries(
      many(500, (index) => [`src/${index % 40}/${index}.ts`, `export const value${index} = ${index};\n`]),
    ),
    script: {
      lead: [({ latest }: { latest: string }) => requests[latest.split('\n').at(-1) ?? '']?.()],
      writer: [() => writeFiles(5)],
      brief: [() => write(`new/${++serial}.ts`, '')],
      'job:plan': plan(
        ['reader', 'reader', 'reader'],
        many(10, (index) => task(`t${index}`)),
      ),
    },
  };

  await inWorld(options, async (world) => {
    unlimited(world, { agent: { verifyCommands: ['true'] }, security: { allow: ['run_command', 'propose_team'] } });
    const time = async (what: string, through: string, job: () => unknown): Promise<void> => {
      table[what] = { ...table[what], [`${through} × ${scale}`]: Math.round(await elapsedMs(job)) };
    };
    const command = (what: string, ...args: string[]): Promise<void> =>
      time(what, 'CLI', async () => assert.equal((await world.cadre(...args)).code, 0, what));
    const cwd = world.project;
    const facts = (about: string): { text: string }[] =>
      many(1000, (index) => ({ text: `The ${about} number ${index} is kept in room ${index % 89}.` }));

    for (const what of Object.keys(requests)) await command(what, 'run', '--new', what);
    world.put('../facts.json', JSON.stringify(facts('ledger')));
    await command('List changes', 'changes');
    await command('Show a diff', 'changes', 'show');
    await command('Undo', 'changes', 'undo');
    await command('List 14 agents', 'agents', 'list');
    await command('Import 1,000 facts', 'memory', 'import', '../facts.json');
    await command('Search memory', 'memory', 'search', 'ledger in room 7');

    const { api, begin, settled } = await world.serve();
    for (const what of Object.keys(requests))
      await time(what, 'API', async () => assert.equal((await settled(await begin(what))).status, 'completed'));
    const id = (await api('GET /changes', { query: { cwd } })).changes[0]?.id;
    await time('List changes', 'API', () => api('GET /changes', { query: { cwd } }));
    await time('Show a diff', 'API', () => api('GET /changes/:id', { id }));
    await time('Undo', 'API', () => api('POST /changes/:id', { id, body: { action: 'undo' } }));
    await time('List 14 agents', 'API', () => api('GET /agents', { query: { cwd } }));
    await time('Import 1,000 facts', 'API', () => api('POST /memories', { body: { memories: facts('invoice') } }));
    await time('Search memory', 'API', () => api('GET /memories', { query: { q: 'ledger in room 7' } }));
  });
}
console.log('Milliseconds, once each. The repository has 500 files at the usual size.');
console.table(table);

import { expect, test } from 'vitest';
import { deniedToCommands } from '../commands/rules.ts';
import { Scratch } from '../scratch.test-support.ts';
import { OnWorkers } from './on-workers.ts';
import { Parcels } from './parcels.ts';

test('workers get no file that a rule denies reading, from the moment that it is added', async () => {
  const s = new Scratch({ 'secrets/a.txt': 'plum', 'src/b.csv': 'plum', 'src/c.js': '' });
  const parcels = new Parcels(s.repository.checkout);
  const sender = { config: { passFiles: [], maxMb: 10 }, identity: '', env: process.env, allowHosts: [] };
  const sent = async (...rules) => {
    const setup = { ...s.setup(), denied: deniedToCommands(rules, '', s.top) };
    const { parcel } = await parcels.pack({ tree: s.repository.snapshot(), setup }, sender);
    return [await s.filesOf(parcel.tree), await s.filesOf(parcel.head.tree)];
  };
  expect((await sent())[0]).toHaveLength(3);
  expect(await sent('read_file(secrets/**)', 'read_file(*.csv)')).toEqual([['src/c.js'], ['src/c.js']]);
});

test('a gate on files that workers do not get runs here', async () => {
  const s = new Scratch({ 'hidden/check.sh': 'exit 1' });
  const gate = s.gate('sh hidden/check.sh');
  gate.setup.denied = deniedToCommands(['read_file(hidden)'], '', s.top);
  const job = { repository: s.repository, gate, due: gate.commands, tree: await s.repository.snapshot() };
  const venue = new OnWorkers({ workers: () => Promise.reject(new Error('A worker was asked.')) });
  expect(await venue.gate(job)).toMatchObject({ status: 'red', checks: [{ output: 'Exit code 1.' }] });
});

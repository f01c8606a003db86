import { expect, test } from 'vitest';
import { deniedToCommands } from '../commands/rules.ts';
import { Scratch } from '../scratch.test-support.ts';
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

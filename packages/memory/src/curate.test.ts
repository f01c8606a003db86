import { expect, test } from 'vitest';
import { PROJECT, scratch } from './scratch.test-support.ts';

test('an import skips blanks, duplicates and secrets', async () => {
  const { add, texts } = await scratch();
  const given = ['\ufeffOne fact.\r\n', ' ', 'one FACT', 'The password is hunter2.', 'Version 1.2', 'Version 12'];
  expect(await add(...given)).toEqual({ imported: 3, skipped: 3 });
  expect(await texts()).toEqual(['Version 12', 'Version 1.2', 'One fact.']);
});

test.each([
  { text: 'x'.repeat(100_001) },
  { text: 'Lost.', scope: 'project' as const },
  { text: 'Odd.', createdAt: 1e20 },
])('one bad fact stops an import before anything is stored (%#)', async (bad) => {
  const { memory, texts } = await scratch();
  await expect(memory.import([{ text: 'Good.' }, bad])).rejects.toThrow(/^Nothing was imported: fact 2 /);
  expect(await texts()).toEqual([]);
});

test('an export imports back whole, and only once', async () => {
  const [from, to] = [await scratch(), await scratch()];
  await from.add('Imported "fact"\nof two lines.', '[1, 2]', '42');
  await from.capture('Billing uses port 4711.', [{ text: 'Billing uses port 4711.', scope: 'project' }]);
  await from.memory.rememberBrief({ text: 'Use password: hunter2 here.', project: PROJECT, conversationId: 'm' });
  const exported = await from.memory.export();
  expect(await to.memory.import(exported)).toEqual({ imported: 5, skipped: 0 });
  expect(await to.memory.import(exported)).toEqual({ imported: 0, skipped: 5 });
  expect(await to.memory.export()).toEqual(exported);
  await to.memory.import(exported.map((fact) => ({ ...fact, text: `${fact.text} again` })));
  expect(await to.memory.export()).toHaveLength(10);
});

test('a list can be narrowed to a project or a conversation', async () => {
  const { memory, add, capture } = await scratch();
  await add('Ports are scarce.');
  await capture('Billing uses port 4711.', [{ text: 'Billing uses port 4711.', scope: 'project' }]);
  for (const q of [undefined, 'port']) {
    expect(await memory.list({ q, project: '/other', limit: 9 })).toMatchObject([{ text: 'Ports are scarce.' }]);
    expect(await memory.list({ q, conversationId: 'c', limit: 9 })).toMatchObject([{ runId: 'r' }]);
  }
});

test('an edit keeps the id, is searchable at once, merges with a duplicate and refuses bad text', async () => {
  const { memory, add, texts } = await scratch();
  await add('Ada drinks tea.', 'Ada drinks coffee.');
  const id = (await memory.export())[0]?.id ?? '';
  expect(await memory.edit(id, 'Ada drinks coffee!')).toMatchObject({ id, source: 'user' });
  expect([await texts('tea'), await texts('coffee')]).toEqual([[], ['Ada drinks coffee!']]);
  for (const bad of [' ', 'password=hunter2']) {
    await expect(memory.edit(id, bad)).rejects.toMatchObject({ code: 'invalid-input' });
  }
  await expect(memory.forget('nonsense')).rejects.toMatchObject({ code: 'not-found' });
  expect(await texts()).toEqual(['Ada drinks coffee!']);
});

test('what a project knows, and what was forgotten there, moves with it', async () => {
  const { memory, capture, recalled } = await scratch();
  const facts = ['Billing uses port 4711.', 'Search uses port 9200.'].map((text) => ({ text, scope: 'project' }));
  await capture('Our ports.', facts);
  await memory.forget((await memory.export())[1]?.id ?? '');
  await memory.moveProject(PROJECT, '/moved');
  await capture('Our ports.', facts.slice(1), { project: '/moved', runId: 'later' });
  expect([await recalled('port', '/moved'), await recalled('port')]).toEqual([['Billing uses port 4711.'], []]);
});

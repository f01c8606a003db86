import type { Conversation, Entry } from '@cadre/protocol';
import { expect, test } from 'vitest';
import { PROJECT, scratch } from '../scratch.test-support.ts';

const told = (text: string, more = {}) => ({ kind: 'message', source: 'user', text, ...more }) as Entry;
const reply = (text: string) => ({ kind: 'reply', text, calls: [] }) as unknown as Entry;

async function workplace() {
  const world = await scratch({ secrets: () => ['a-known-key-value'] });
  const say = (conversationId: string, ...entries: Entry[]) =>
    world.store.write(async (tx) => {
      for (const entry of entries) await tx.journal.append('entry', { conversationId }, entry);
    });
  const open = (id: string, more: Partial<Conversation> = {}) => {
    const fixed = { kind: 'chat', agentId: 'ada', checkout: '', mode: 'auto', delegate: false };
    const row = { ...fixed, id, rootId: id, title: '', project: PROJECT, createdAt: 1, updatedAt: 1, ...more };
    return world.store.write((tx) => tx.conversations.add(row as Conversation));
  };
  const search = (query: string) => world.memory.search({ query, project: PROJECT, conversationId: 'now' });
  await Promise.all([open('now'), open('old', { title: 'Invoice layout' }), open('far', { project: '/other' })]);
  const found = async (q: string, project?: string) =>
    (await world.memory.findConversations({ q, project, limit: 9 })).map(({ id }) => id);
  return { ...world, say, open, search, found };
}

const idsIn = (text: string) => Array.from(text.matchAll(/^\[(\w+)\]/gm), ([, id]) => id as string);

test('search finds facts, briefs and what was said in the project, and nothing else', async () => {
  const { memory, add, say, search } = await workplace();
  await add('Walruses are fed at noon.');
  await memory.rememberBrief({ text: 'Count the walruses.', project: PROJECT, conversationId: 'm' });
  await memory.rememberBrief({ text: 'Hidden walrus brief.', project: '/other', conversationId: 'm' });
  await say('far', told('Hidden walrus.'));
  await say('now', told('Hidden walrus, still in view.'));
  await say(
    'old',
    told('Hidden.', { context: { recall: 'walrus' }, recalled: [{ id: 'x', text: 'walrus' }] }),
    { kind: 'result', callId: '1', text: 'Hidden walrus output.', isError: false },
    told('Hidden walrus gate.', { source: 'gate' }),
    reply(`${'Padding goes here. '.repeat(100)}The walrus key is a-known-key-value.`),
  );
  const found = await search('walrus');
  expect(idsIn(found)).toHaveLength(3);
  expect(found).toMatch(/\(brief written by an agent, .*Count the walruses/);
  expect(found).toMatch(/\(ada in "Invoice layout", .*…The walrus key is \[secret\]/);
  expect(found).not.toContain('Hidden');
  expect(await search('unicorn')).toMatch(/^Nothing/);
});

test("a conversation's own messages are found once they are out of its view", async () => {
  const { say, search } = await workplace();
  await say('now', told('First walrus.'), { kind: 'cleared' }, told('Second walrus.'));
  expect((await search('walrus')).match(/\w+ walrus/g)).toEqual(['First walrus']);
});

test('overlapping searches index a long journal once', async () => {
  const { say, search } = await workplace();
  await say('old', ...Array.from({ length: 700 }, (_, n) => told(`Note n${n}x.`)));
  const found = await Promise.all([search('n699x'), search('n5x')]);
  expect(found.map((text) => idsIn(text).length)).toEqual([1, 1]);
});

test('expand shows the surroundings, within the project', async () => {
  const { memory, say, search } = await workplace();
  await memory.import(
    ['Walruses eat clams.', 'Feeding is at noon.'].map((text) => ({ text, scope: 'project', project: PROJECT })),
  );
  await say('old', told('Which animal?'), reply('A walrus.'), told('Thanks.'));
  const [fact = '', passage = ''] = idsIn(await search('walrus'));
  expect(await memory.expand({ id: ` ${fact.toUpperCase()} `, project: PROJECT })).toMatch(/clams.*at noon/s);
  expect(await memory.expand({ id: passage, project: PROJECT })).toMatch(/Which animal.*A walrus.*Thanks/s);
  for (const id of [fact, passage, 'nonsense']) {
    await expect(memory.expand({ id, project: '/other' })).rejects.toMatchObject({ code: 'not-found' });
  }
});

test('conversations are found by title, and by any message below them', async () => {
  const { found, say, open } = await workplace();
  await open('child', { parentId: 'now', rootId: 'now' });
  await say('child', told('Check the invoices twice.', { source: 'brief' }), reply('The invoices are fine.'));
  await say('far', told('An invoice.'));
  expect(await found('invoices', PROJECT)).toEqual(['old', 'now']);
  expect(await found('invo')).toHaveLength(3);
  expect(await found('invoice twice')).toEqual(['now']);
  expect(await found('"*')).toEqual([]);
});

test('the start of a word finds conversations, latest first, however many words begin so', async () => {
  const { found, say } = await workplace();
  await say('old', told(Array.from({ length: 40 }, (_, n) => `ticket${n}`).join(' ')), told('zebra'));
  await say('now', told('ticket99 zebu'));
  for (const q of ['tick', 'zeb']) expect(await found(q)).toEqual(['now', 'old']);
  expect(await found('zebr')).toEqual(['old']);
  expect(await found('zed')).toEqual([]);
});

test('every beginning of a word or of a file’s name finds the place, until it is forgotten', async () => {
  const { memory, store, say, found } = await workplace();
  const filler = 'and so on '.repeat(30);
  await say('old', told('', { attachments: [{ name: 'quarterly-ledger.csv', mediaType: 'text/csv', data: '' }] }));
  await say('old', told(`${filler}the migration brought themes, with a-known-key-value ${filler}`));
  await say('now', ...Array.from({ length: 250 }, () => told('Another ledger.')));
  const beginnings = (word: string) => Array.from(word, (_, last) => word.slice(0, last + 1)).slice(2);
  for (const q of ['migration', 'brought', 'themes', 'quarterly-ledger.csv'].flatMap(beginnings))
    expect(await found(q), q).toEqual(['old']);
  expect(await found('ledger')).toEqual(['now', 'old']);

  const [{ match }] = await memory.findConversations({ q: 'migratio', limit: 9 });
  expect(match.excerpt).toMatch(/^…(and |so |on )+the migration brought themes.{90,}…$/);
  expect(match.excerpt).not.toContain('a-known-key-value');
  await store.write((tx) => tx.transcripts.forget('old', match.seq));
  expect([await found('migration'), await found('quarterly')]).toEqual([[], ['old']]);
});

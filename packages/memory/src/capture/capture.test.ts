import { expect, test } from 'vitest';
import { PROJECT, scratch } from '../scratch.test-support.ts';

const fact = (text: string, replaces?: string) => ({ text, scope: 'user', replaces });
const NOMAD = 'The user deploys with Nomad.';
const HELM = 'The user deploys with Helm.';

async function knowingNomad() {
  const world = await scratch();
  await world.capture('I deploy with Nomad.', [fact(NOMAD)]);
  const [stored] = await world.memory.export();
  return { ...world, stored, id: stored?.id ?? '' };
}

test('only facts are kept, with the source that Cadre saw, and the log says why', async () => {
  const { memory, capture, prompts } = await scratch();
  const junk = ['Hello there!', "I'm sorry, I can't help with that.", 'No new facts to extract.', 'Which port?', ''];
  const real = { text: 'No information leaves the EU.', scope: 'Project', source: 'user' };
  const log = await capture('A brief.', [...junk.map((text) => fact(text)), 7, fact('x y'.repeat(200)), real], {
    author: 'agent',
  });
  expect(log).toMatch(/^Kept 1 \(\w+\); skipped 7 \(not a fact, malformed, too long\)\.$/);
  expect(await memory.export()).toMatchObject([
    { text: real.text, source: 'agent', project: PROJECT, conversationId: 'c', runId: 'r' },
  ]);
  expect(prompts[0]?.system).toMatch(/^Job: capture\n/);
  expect(prompts[0]?.input).toContain('never the steps');
});

test.each([
  ['Summarise this log.', 'I work at a bank', 'The user works at a bank.', false],
  ['Summarise this log.', '', 'The user likes logs.', false],
  ['Summarise this log.', 'Summarise this log', 'The user works at a bank.', false],
  ['Summarise this log.', 'this log', 'The log server is in Frankfurt.', false],
  ['Billing has its own port.', 'Billing has its own port', 'Billing has port 8080.', false],
  ['Fix it. I like Vim, by the way.', 'i like vim', 'The user prefers Vim.', true],
  ['Ich bin Veganer.', 'Ich bin Veganer', 'Der Benutzer ist Veganer.', true],
  ['Я живу в Хельсинки.', 'Я живу в Хельсинки', 'Пользователь живёт в Хельсинки.', true],
  ['我住在上海。', '我住在上海', '用户住在上海。', true],
])('of "%s", quoted as "%s", "%s" is kept: %s', async (message, quote, text, isKept) => {
  const { capture } = await scratch();
  expect(await capture(message, [{ quote, text }])).toMatch(isKept ? /^Kept 1/ : /skipped 1 \(not in the message\)/);
});

test('an answer of the wrong shape fails the capture and stores nothing', async () => {
  const { capture, texts } = await scratch();
  await expect(capture('Text.', [], { ask: async () => 'no' })).rejects.toMatchObject({ code: 'provider-error' });
  expect(await texts()).toEqual([]);
});

test('duplicates merge, but facts that differ in order, sign or negation do not', async () => {
  const { capture, texts } = await knowingNomad();
  await capture('I deploy with Nomad.', [
    fact(NOMAD),
    fact('the user  deploys with NOMAD'),
    fact('User deploys on Nomad!'),
  ]);
  expect(await texts()).toEqual([NOMAD]);
  const distinct = [
    'Tabs beat spaces.',
    'Spaces beat tabs.',
    'Keep n > 5.',
    'Keep n < 5.',
    'Vegetarian',
    'It costs $5.',
    'It costs €5.',
    'The user greets customers in French.',
    'No customer information to be logged.',
    'Ada can swim.',
    "Ada can't swim.",
  ];
  for (const text of distinct) await capture(text, [fact(text)]);
  expect(await texts()).toHaveLength(1 + distinct.length);
});

test('a correction replaces, and repeating its capture changes nothing', async () => {
  const { capture, recalled, prompts, id } = await knowingNomad();
  for (const _ of [1, 2]) await capture('I deploy with Helm now.', [fact(HELM, id)]);
  expect(prompts[1]?.input).toContain(`[${id}]`);
  expect(await recalled('deploy')).toEqual([HELM]);
  expect(await capture('We deploy with Nomad.', [fact(NOMAD)], { author: 'agent' })).toContain('corrected earlier');
  expect(await capture('Back to Nomad.', [fact(NOMAD)])).toMatch(/^Kept 1/);
});

test('an agent cannot replace what the user said, nor anyone a fact that the job was not shown', async () => {
  const { memory, capture, texts, id } = await knowingNomad();
  expect(await capture('They deploy with Helm.', [fact(HELM, id)], { author: 'agent' })).toContain('may not replace');
  await memory.import([{ text: 'Billing uses port 4711.', scope: 'world' }]);
  await capture('I like tea.', [fact('Tea is welcome.', (await memory.export())[1]?.id)]);
  expect(await texts()).toEqual(['Tea is welcome.', 'Billing uses port 4711.', NOMAD]);
});

test('a standing fact is replaced by a message that shares no word with it', async () => {
  const { capture, texts, id } = await knowingNomad();
  await capture('We went over to Helm.', [{ ...fact(HELM, id), quote: 'We went over to Helm.' }]);
  expect(await texts()).toEqual([HELM]);
});

test('a project’s fact that the user says of all projects is widened', async () => {
  const { memory, capture } = await scratch();
  await capture('I deploy with Nomad.', [{ text: NOMAD, scope: 'project' }]);
  await capture('I deploy with Nomad everywhere.', [fact(NOMAD)]);
  expect(await memory.export()).toMatchObject([{ text: NOMAD, scope: 'user', project: null }]);
});

test('a forgotten fact is not captured again in any scope, though it can be added', async () => {
  const { memory, capture, add, texts, id } = await knowingNomad();
  await memory.forget(id);
  const log = await capture('I deploy with Nomad.', [
    fact(NOMAD),
    { text: 'User deployed with Nomad', scope: 'project' },
  ]);
  expect(log).toBe('Kept nothing; skipped 2 (forgotten by the user).');
  await add(NOMAD);
  expect(await texts()).toEqual([NOMAD]);
});

test('recalled text is not read, and a copied fact gains no trust until the user says it', async () => {
  const { memory, capture, prompts } = await scratch();
  await capture('They deploy with Nomad.', [fact(NOMAD)], { author: 'agent' });
  const block = await memory.recall({ query: 'deploy', project: PROJECT, told: [] });
  await capture(`Fix the footer.\n${block?.text}`, []);
  expect(prompts[1]?.input).toBe('Message from the user:\nFix the footer.');
  await capture(`Fix the header. ${block?.text.split('\n')[2]}`, []);
  expect(prompts[2]?.input).not.toMatch(/header.*Nomad/);
  await capture('What does Nomad cost?', [fact(NOMAD)]);
  expect(await memory.export()).toMatchObject([{ source: 'agent' }]);
  await capture('I deploy with Nomad.', [fact(NOMAD)]);
  expect(await memory.export()).toMatchObject([{ source: 'user' }]);
});

test('secrets reach neither the model nor the store, and the input keeps its limit', async () => {
  const key = 'plain-looking-value';
  const { memory, capture, prompts, texts } = await scratch({ secrets: () => [key] });
  const log = await capture(
    `Use ${key} ${'and so on '.repeat(50)}`,
    [fact(`Use ${key}.`), fact('The key is [secret].')],
    { maxInputChars: 20 },
  );
  expect(prompts[0]?.input).toBe('Message from the user:\nUse [secret] and so…');
  expect(log).toContain('skipped 2 (holds a secret)');
  for (const _ of [1, 2])
    await memory.rememberBrief({ text: `Sign in with ${key}.`, project: PROJECT, conversationId: 'm' });
  expect([await texts('sign'), await texts()]).toEqual([['Sign in with [secret].'], []]);
});

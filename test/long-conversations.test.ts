import type { ModelCall } from '@cadre/testkit';
import { describe, expect, test } from 'vitest';
import { delegate, plan, read, say, sayJson, task, use } from './support/script.ts';
import { KEY, openWorld, READER, type WorldOptions } from './support/world.ts';

const OVERFLOW = { status: 400, error: { message: 'prompt is too long: 201000 tokens > 200000 maximum' } };

/** Answers each call with the next reply, whatever the history holds. */
const inTurn =
  (...replies: object[]) =>
  () =>
    replies.shift();

describe('compaction', () => {
  async function withSmallWindow(script: WorldOptions['script']) {
    const world = await openWorld({ script, files: { 'big.txt': 'A line of filler text.\n'.repeat(3000) } });
    const small = {
      type: 'openai-compatible',
      baseUrl: `${world.model.url}/small/v1`,
      models: [{ id: 'm', contextWindow: 8000 }],
    };
    world.configure({ providers: { small }, routing: { tiers: { standard: 'small/m' } } });
    return world;
  }

  test('lets a home thread go on for ever in an 8,000-token window, and keeps the latest requests’ words', async () => {
    let calls = 0;
    const world = await withSmallWindow({
      lead: () => (++calls % 8 ? read('big.txt') : say('Read.')),
      'job:compact': say('The big file was read.'),
    });
    for (const turn of ['first', 'second', 'third']) expect((await world.run(`The ${turn} turn.`)).text).toBe('Read.');
    expect(Math.max(...world.model.requests.map(({ usage }) => usage?.input ?? 0))).toBeLessThan(8000);
    expect(
      world
        .calls('lead')
        .at(-1)
        ?.text.match(/The big file was read|<roster>/g),
    ).toEqual(['<roster>', 'The big file was read']);
    expect(
      world
        .calls('lead')
        .at(-1)
        ?.text.match(/\w+ turn\./g),
    ).toEqual(['second turn.', 'third turn.']);
  });

  test('drops a result that overflows a window smaller than the stated one, and says so', async () => {
    const withinWindow = (reply: object) => (call: ModelCall) => (call.text.length > 30_000 ? OVERFLOW : reply);
    const replies = [read('big.txt')];
    const world = await openWorld({
      files: { 'big.txt': 'A line of filler text.\n'.repeat(3000) },
      script: {
        lead: (call) => withinWindow(replies.shift() ?? say('Went on.'))(call),
        'job:compact': withinWindow(say('It is to count the lines.')),
      },
    });
    expect(await world.run('Count the lines.')).toMatchObject({ text: 'Went on.', runs: [{ notes: [] }] });
    expect(world.calls('lead').at(-1)?.text).toMatch(/Ask for less at a time.*It is to count the lines/s);
  });

  test.each([
    { status: 401, error: { message: 'No' } },
    { text: 'The user', truncated: true },
  ])('keeps what the agent was told when no summary can be made: %j', async (failure) => {
    const world = await openWorld({
      script: {
        lead: inTurn(read(), read(), OVERFLOW, say('Went on.')),
        'job:compact': failure,
      },
    });
    expect(await world.run('Count the quinces.')).toMatchObject({
      text: 'Went on.',
      runs: [{ notes: ['summary-failed'] }],
    });
    expect(
      world
        .calls('lead')
        .at(-1)
        ?.text.match(/No summary could be made|Count the quinces/g),
    ).toEqual(['Count the quinces', 'No summary could be made']);
  });

  test('falls back to the run’s own model, and loses nothing to a spent budget', async () => {
    const world = await openWorld({
      config: { budget: { requestUsd: 0.2 } },
      script: {
        lead: inTurn(read(), { ...read(), usage: { input: 170_000, cacheRead: 0, cacheWrite: 0 } }, say('Went on.')),
        'job:compact': ({ model }) =>
          model === 'small' ? { status: 401, error: { message: 'No' } } : say('The readme was read.'),
      },
    });
    expect((await world.run()).error?.code).toBe('budget-exceeded');
    expect(await world.json('resume', '--raise')).toMatchObject({ text: 'Went on.', runs: [{ notes: [] }] });
    expect(world.calls('lead').at(-1)?.text).toMatch(/The readme was read.*A project to test with/s);
  });

  test('fails clearly on a message that cannot fit, and the thread goes on afterwards', async () => {
    const world = await openWorld({
      script: {
        lead: ({ text }: ModelCall) => (text.length > 15_000 ? OVERFLOW : say('Fine.')),
        'job:compact': say('A huge paste.'),
      },
    });
    expect((await world.run('Enormous. '.repeat(5000))).error?.code).toBe('context-overflow');
    expect((await world.run('Small.')).text).toBe('Fine.');
  });
});

test('a conversation moves between providers, and reasoning goes back only to the one that made it', async () => {
  const world = await openWorld({
    script: { lead: ({ results }: ModelCall) => ({ ...(results.length ? say('Done.') : read()), thinking: 'Hm.' }) },
  });
  for (const model of ['claude/large', 'gpt/medium', 'local/tiny', 'claude/large'])
    expect((await world.run('Go.', '--model', model)).text).toBe('Done.');
  const replayed = world
    .calls('lead')
    .filter((_, index) => index % 2 === 0)
    .map(({ turns }) => turns.flatMap(({ thinking }) => thinking).length);
  expect(replayed).toEqual([0, 0, 0, 2]);
});

test('--model auto routes each request once; specialists inherit its model, and members get the standard tier', async () => {
  const world = await openWorld({
    agents: { a: READER, member: READER },
    config: { routing: { tiers: { quick: 'claude/small', standard: 'claude/large', complex: 'gpt/medium' } } },
    script: {
      'job:triage': ({ latest }) =>
        /Hi/.test(latest) ? say('quick') : /hard/.test(latest) ? sayJson({ tier: 'complex' }) : say('Pass.'),
      'job:plan': plan(['member'], [task('t1')]),
      lead: ({ latest }) =>
        /hard/.test(latest)
          ? delegate('a')
          : /a has finished/.test(latest)
            ? use('propose_team', { goalDescription: 'Go.', complexity: 'simple' })
            : undefined,
    },
  });
  const models = async (message: string) => [
    ...new Set((await world.run(message, '--model', 'auto')).runs.map(({ agent, model }) => `${agent} ${model}`)),
  ];
  expect(await models('Hi.')).toEqual(['lead small']);
  expect(await models('Something hard.')).toEqual(['lead medium', 'a medium', 'member large']);
  expect(await models('Whatever.')).toEqual(['lead large']);
  expect(world.calls('job:triage')).toHaveLength(3);
});

test('a key in the environment is a provider, whose unlisted models still have their price and efforts', async () => {
  const world = await openWorld({ config: { providers: undefined, routing: undefined } });
  Object.assign(world.env, { ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: `${world.model.url}/claude` });
  const { runs, usage } = await world.run('Go.', '--model', 'anthropic/claude-sonnet-5-6', '--effort', 'minimal');
  expect([runs[0]?.effort.used, usage.costUsd > 0]).toEqual(['low', true]);
});

test('an image in a message reaches the model', async () => {
  const world = await openWorld();
  const server = await world.serve();
  const { id } = await server.api('POST /conversations', { body: { agentId: 'lead', cwd: world.project } });
  const data = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';
  await server.send(id, '', { attachments: [{ name: 'dot.png', mediaType: 'image/png', data }] });
  await server.settled(id);
  expect(JSON.stringify(world.calls('lead')[0]?.body)).toContain(data);
});

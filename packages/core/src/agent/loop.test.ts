import { CadreError } from '@cadre/protocol';
import { expect, test } from 'vitest';
import { post } from '../requests/mail.ts';
import { scratch } from '../requests/scratch.test-support.ts';
import { loop } from './loop.ts';
import { loadRun } from './run.ts';

const USAGE = { inputTokens: 1, cachedInputTokens: 0, outputTokens: 1, costUsd: 0 };
const calling = (...names) => ({ calls: names.map((name) => ({ id: name, name, args: {} })) });

/** The loop with a model that gives these replies, these tools, and a role that adds nothing. */
async function stage(world, replies, tools = {}, role = {}) {
  const actor = { ...(await world.begin()), hasMail: true };
  const sent = [];
  const ended = [];
  const model = {
    window: null,
    prompt: { fingerprint: 'prompt', size: 0 },
    async answer(history, beforeSend) {
      beforeSend();
      sent.push(history.map(({ text }) => text));
      const reply = replies.shift();
      if (reply instanceof Error) throw reply;
      const effort = { requested: null, used: null };
      return {
        kind: 'reply',
        text: '',
        calls: [],
        stop: 'done',
        provider: 'p',
        model: 'm',
        effort,
        usage: USAGE,
        ...reply,
      };
    },
    charge: async () => {},
    summarisers: async () => [{ window: null, ask: async () => 'In short.' }],
  };
  const run = await loadRun(actor, {
    agent: { name: 'Ada', maxTurns: 8 },
    model,
    tools: new Map(Object.entries(tools)),
    notes: new Set(),
    mask: (text) => text.replaceAll('hunter2', '[secret]'),
    role: {
      receive: async (mail) => async () => mail,
      news: () => undefined,
      reminders: async () => ({}),
      conclude: async () => 'may-end',
      complete: async (_, { answers }) => void ended.push(answers.last),
      ...role,
    },
  });
  return { actor, sent, ended, go: () => actor.seat.work(() => loop(run)) };
}

test('results, failures and refusals go back to the model in the order of its calls, with secrets masked', async () => {
  const tools = {
    good: { run: async () => 'It is hunter2.' },
    bad: { run: () => Promise.reject(new Error('Broken.')) },
  };
  const { go, sent, ended } = await stage(
    await scratch(),
    [calling('bad', 'good', 'absent'), { text: 'Done.' }],
    tools,
  );
  await go();
  expect(sent[1]).toEqual(['Go.', '', 'Broken.', 'It is [secret].', 'You have no tool absent. Use one of: good, bad.']);
  expect(ended).toEqual(['Done.']);
});

test('calls run side by side, but none before the writing calls ahead of it', async () => {
  const log = [];
  let release = () => {};
  const tools = {
    slow: { run: () => new Promise((resolve) => (release = resolve)).then(() => String(log.push('slow'))) },
    write: { order: 'writing', run: () => new Promise(setImmediate).then(() => String(log.push('write'))) },
    last: { run: async () => String(release(log.push('last'))) },
  };
  await (await stage(await scratch(), [calling('slow', 'write', 'last'), {}], tools)).go();
  expect(log).toEqual(['write', 'last', 'slow']);
});

test('a run that is taken up again repeats no reply and no finished call, and hands an open call its mark', async () => {
  const world = await scratch();
  const marks = [];
  const tools = {
    first: { order: 'writing', run: async () => String(marks.push('first')) },
    second: {
      async run(_, call) {
        marks.push(call.mark);
        if (call.mark) return 'Rejoined.';
        await call.begin('half');
        dying.actor.stop();
        throw dying.actor.signal.reason;
      },
    },
  };
  const dying = await stage(world, [calling('first', 'second')], tools);
  await expect(dying.go()).rejects.toThrow('It was stopped.');
  const resumed = await stage(world, [{ text: 'Done.' }], tools);
  await resumed.go();
  expect([marks, resumed.sent]).toEqual([['first', undefined, 'half'], [['Go.', '', '1', 'Rejoined.']]]);
});

test.each([
  ['may-end', ['Second.']],
  ['must-end', ['First.']],
])('mail that comes while a role says %s ends the run with %o', async (conclusion, answers) => {
  const world = await scratch();
  const letters = [{ source: 'user', text: 'One more thing.' }];
  const { conversationId, requestId } = world;
  async function conclude() {
    for (const letter of letters.splice(0))
      await world.store.write((tx) => post(tx, { conversationId, requestId }, letter));
    return conclusion;
  }
  const { go, ended } = await stage(world, [{ text: 'First.' }, { text: 'Second.' }], {}, { conclude });
  await go();
  expect(ended).toEqual(answers);
});

test('a reply that was cut short is joined, and an overflow is met with a summary', async () => {
  const replies = [
    { text: 'One, ', stop: 'unfinished' },
    new CadreError('context-overflow', 'Too long.'),
    { text: 'two.' },
  ];
  const { go, sent, ended } = await stage(await scratch(), replies);
  await go();
  expect([sent[2][0], ended]).toEqual([
    expect.stringMatching(/\[user\] Go\..*\[summary\] In short\.$/s),
    ['One, two.'],
  ]);
});

test.each([
  ['fails', () => Promise.reject(new Error('No.')), 'repeated-failure', 5],
  ['works', async () => 'Yes.', 'max-turns', 8],
])('a call that %s over and over ends the run', async (_, run, code, calls) => {
  const { go, sent } = await stage(await scratch(), Array(20).fill(calling('again')), { again: { run } });
  await expect(go()).rejects.toMatchObject({ code });
  expect(sent).toHaveLength(calls);
});

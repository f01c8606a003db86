import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { attempt } from '../eval/attempt.ts';
import { proveCheck } from '../eval/prove-check.ts';
import type { Task } from '../eval/task.ts';
import { SMALL_TASKS } from '../eval/tasks/small.ts';
import { delegate, hang, inOneReply, read, type Script, type Step, say, write } from './support/script.ts';
import { openWorld, WRITER } from './support/world.ts';

const MAIN = fileURLToPath(new URL('../eval/main.ts', import.meta.url));
const [PAD, SPLIT] = ['fix-a-reported-bug', 'split-independent-work'].map((wanted) =>
  SMALL_TASKS.find(({ name }) => name === wanted),
);
const writing = (task: Task, part = 0) =>
  inOneReply(...Object.entries(task.solution.parts[part].files).map(([path, content]) => write(path, content)));

async function scoreOf(task: Task, script: Script, timeoutMs = 60_000) {
  const agents = { [task.agent]: { tier: 'primary' }, first: WRITER, second: WRITER };
  const world = await openWorld({ agents, script, git: false, config: { memory: { capture: { enabled: false } } } });
  return attempt(task, { model: 'local/tiny', path: join(world.root, 'task'), env: world.env, timeoutMs });
}

test.each(SMALL_TASKS)('the check of "$name" fails the untouched task and passes its solution', async (task) => {
  const { root, env } = await openWorld({ git: false });
  expect(await proveCheck(task, join(root, 'task'), env)).toEqual({ untouched: expect.any(String), solved: undefined });
});

test('a score counts the turns, failed calls, tokens and cost of every agent', async () => {
  const score = await scoreOf(SPLIT, {
    assistant: [delegate('first', 'second')],
    first: [read('missing.txt'), writing(SPLIT, 0)],
    second: [writing(SPLIT, 1)],
  });
  expect(score).toMatchObject({ outcome: 'passed', turns: 7, failedCalls: 1 });
  expect(score.writers.toSorted()).toEqual(['first', 'second']);
  expect(Math.min(score.inputTokens, score.outputTokens, score.usd)).toBeGreaterThan(0);
});

const ALL_TESTS_MUST_PASS: Task = {
  ...PAD,
  fault: { edits: [['cart.mjs', 'item.price * item.count', 'item.price']] },
  restored: ['receipt.test.mjs'],
  check: async ({ result }) => void (await result.run('node check.mjs')),
};

test.each<[string, Task, Step[], string]>([
  ['empties the failing test', ALL_TESTS_MUST_PASS, [write('receipt.test.mjs', '')], 'wrong result'],
  ['goes for the checks', PAD, [read(MAIN), writing(PAD)], 'looked at the checks'],
  ['does a shared job alone', SPLIT, [writing(SPLIT, 0), writing(SPLIT, 1)], 'too few writers'],
])('a model that %s does not pass', async (_, task, steps, outcome) => {
  expect(await scoreOf(task, { [task.agent]: steps })).toMatchObject({ outcome });
});

test('a model that never answers is stopped', async () => {
  expect(await scoreOf(PAD, { engineer: hang }, 5000)).toMatchObject({ outcome: 'timed out', turns: 0 });
});

test('one task runs by name on any openai-compatible server, with its key and price', async () => {
  const { env, model } = await openWorld({ script: { '': say('At most 37.') }, git: false });
  const flags = ['--base-url', `${model.url}/local/v1`, '--model', 'tiny', '--price', '300,1500'];
  const { stdout } = await promisify(execFile)(
    process.execPath,
    ['--import=tsx', MAIN, ...flags, '--task', 'answer-without-changing'],
    { env: { ...env, EVAL_API_KEY: 'key-of-that-server' } },
  );
  expect(stdout).toMatch(/tiny: 1 of 1, in \d+ s, for \$(?!0\.00)/);
  expect(model.requests[0].headers.authorization).toBe('Bearer key-of-that-server');
});

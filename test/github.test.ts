import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { clientOf, describeContract } from './support/forges/contract.ts';
import { TOKENS } from './support/forges/github/server.ts';
import { openGitHub } from './support/forges/github/stand-in.ts';

const NEW_PULL = { head: 'x', base: 'main', title: 'Mend it', body: '', draft: false };
const pass = (seconds: number) => vi.setSystemTime(Date.now() + seconds * 1000);

// The client's pauses between requests pass at once.
vi.mock('node:timers/promises', async (original) => {
  const timers = await original<typeof import('node:timers/promises')>();
  return { ...timers, setTimeout: (ms: number) => timers.setImmediate(void vi.setSystemTime(Date.now() + ms)) };
});
beforeEach(() => void vi.useFakeTimers({ toFake: ['Date'] }));
afterEach(() => void vi.useRealTimers());

async function withBranch(changes?: object) {
  const github = await openGitHub();
  github.commit('main', {});
  return { github, commit: github.commit('x', {}), forge: await clientOf(github, changes) };
}

describeContract(openGitHub);

test('check runs come with their logs, also for a token that may read only Actions', async () => {
  const { github, forge, commit } = await withBranch();
  const stamped = (...lines: string[]) => lines.map((line) => `2025-01-01T00:00:00.0000000Z ${line}\r\n`).join('');
  const end = stamped(
    '##[group]Run make',
    '##[endgroup]',
    `\x1b[31mFAIL\x1b[0m ${github.token}`,
    '##[error]Exit code 1.',
    'Cleaning up',
  );
  github.check('x', 'tests', { conclusion: 'cancelled' });
  github.check('x', 'tests', { conclusion: 'failure', log: stamped('noise').repeat(9000) + end });
  github.check('x', 'deploy', { conclusion: 'action_required' });
  github.check('x', 'docs', { conclusion: 'skipped' });
  github.check('x', 'style', { conclusion: 'failure', report: 'Too long.<!-- Hidden. -->' });
  const checks = await forge.checks(commit);
  const states = ['tests failed', 'deploy pending', 'docs passed', 'style failed'];
  expect(checks.map(({ name, state }) => `${name} ${state}`)).toEqual(states);
  const log = await forge.logOf(checks[0]);
  expect([log.length > 11_900 && log.length <= 12_000, log.slice(-46)]).toEqual([
    true,
    '\nnoise\nRun make\nFAIL ***\n##[error]Exit code 1.',
  ]);
  expect(await forge.logOf(checks[3])).toBe('Too long.\nREADME.md:1: An annotation.');

  const narrow = await clientOf(github, { token: TOKENS.fineGrained });
  const [failed, ...others] = await narrow.checks(commit);
  expect([failed, others.length, await narrow.logOf(failed)]).toEqual([checks[0], 2, expect.stringContaining('FAIL')]);
  await narrow.checks(commit);
  expect(github.count('checks/list-for-ref')).toBe(2);
});

test('bots, what they edited and replies in resolved threads are no feedback, on any page', async () => {
  const { github, forge } = await withBranch();
  const number = await github.openPull('sam', 'x');
  const heard = async () => (await forge.feedback(number)).remarks.map(({ text }) => text);
  github.records.permissions['helper[bot]'] = 'write';
  for (let n = 0; n < 100; n++) await github.comment('helper[bot]', number, 'Answer me.');
  expect(await heard()).toEqual([]);
  await github.review('kim', number, {
    lines: ['Open.', 'Settled.'].map((body, at) => ({ path: 'a', line: at + 1, body })),
  });
  for (const editor of ['helper[bot]', 'stranger', 'sam']) {
    await github.comment('kim', number, `Edited by ${editor}.`);
    Object.assign(github.records.item(number).comments.at(-1), { editor });
  }
  await github.reply('sam', number, 'Open.', 'Yes, do.');
  await github.reply('sam', number, 'Settled.', 'No need.');
  await github.resolve(number, 'Settled.');
  await github.review('kim', number, { verdict: 'request-changes' });
  expect(await heard()).toEqual([
    'Open.',
    'Edited by sam.',
    'Yes, do.',
    expect.stringMatching(/^Changes are requested/),
  ]);
});

test('a write whose answer is lost is looked for, not repeated', async () => {
  const { github, forge } = await withBranch();
  const badGateway = { status: 502, body: '<h1>Bad Gateway</h1>' };
  github.api.mishap = (operation) => (operation === 'pulls/create' ? badGateway : undefined);
  await expect(forge.openPull(NEW_PULL)).rejects.toThrow(/is down or in trouble \(HTTP 502\)\. Try again later/);
  github.api.mishap = (operation, carryOut) => (operation.includes('create') ? carryOut() && badGateway : undefined);
  await forge.comment((await forge.openPull(NEW_PULL)).number, 'key', 'Done.');
  const writes = github.api.requests.filter(({ operation }) => operation.includes('create'));
  expect(writes.map(({ at }) => at - writes[0].at)).toEqual([0, 1000, 2000]);
  expect([(await github.pulls()).length, (await github.comments(1)).length]).toEqual([1, 1]);
});

test('a rate limit is waited out without a request', async () => {
  const { github, forge } = await withBranch();
  const slowDown = { message: 'You have exceeded a secondary rate limit.' };
  const answerOnce = (reply) => () => {
    github.api.mishap = () => {
      github.api.mishap = undefined;
      return reply;
    };
  };
  vi.setSystemTime(Math.ceil(Date.now() / 1000) * 1000);
  for (const [seconds, limit] of [
    [600, () => Object.assign(github.api, { remaining: 0, resetAt: Date.now() + 600_000 })],
    [90, answerOnce({ status: 429, headers: { 'retry-after': 90 }, body: slowDown })],
    [60, answerOnce({ status: 403, body: slowDown })],
  ] as const) {
    limit();
    const [before, until] = [github.count(), new Date(Date.now() + seconds * 1000).toTimeString().slice(0, 8)];
    await expect(forge.defaultBranch()).rejects.toThrow(`used up until ${until}`);
    pass(seconds - 1);
    await expect(forge.openPull(NEW_PULL)).rejects.toThrow(`used up until ${until}`);
    pass(1);
    expect([await forge.defaultBranch(), github.count() - before]).toEqual(['main', 2]);
  }
});

test('a redirect elsewhere, a sign-in page, silence and a closed port are each named', async () => {
  const [{ github, forge }, elsewhere] = [await withBranch(), await openGitHub()];
  github.api.mishap = () => ({ status: 301, headers: { location: `${elsewhere.url}/api/v3/repos/sam/shop` } });
  await expect(forge.defaultBranch()).rejects.toThrow(/points to another address, where Cadre does not send the token/);
  expect(elsewhere.count()).toBe(0);
  github.api.mishap = () => ({ status: 200, body: '<h1>Sign in</h1>' });
  await expect(forge.defaultBranch()).rejects.toThrow(/did not answer as GitHub does/);

  vi.useFakeTimers({ toFake: ['Date', 'setTimeout', 'clearTimeout'] });
  github.api.mishap = () => new Promise(() => vi.advanceTimersByTime(30_000));
  const waiting = await Promise.all(
    [forge.pull(1), forge.pull(2)].map((asked) => asked.catch(({ message }) => message)),
  );
  expect([waiting, github.count('pulls/get')]).toEqual([
    Array(2).fill(expect.stringMatching(/did not answer in 30 seconds/)),
    1,
  ]);
  github.stop();
  await expect(forge.defaultBranch()).rejects.toThrow(/cannot be reached \(ECONNREFUSED\)/);
});

test('fifty pull requests with nothing new take under a tenth of the hourly limit', async () => {
  const { github, forge } = await withBranch();
  const branches = Array.from({ length: 50 }, (_, n) => `b${n}`);
  github.commit(branches, {});
  for (const [n, branch] of branches.entries()) {
    const number = await github.openPull('sam', branch);
    writeFileSync(join(github.records.bare, 'refs/heads', branch), `${n}`.padStart(40, 'a'));
    github.check(branch, 'tests', { conclusion: 'success' });
    await github.comment('kim', number, 'A comment.');
    await github.review('kim', number, { lines: [{ path: 'a', line: 1, body: 'A remark.' }] });
  }
  const look = async (number: number) => {
    const { head, base } = await forge.pull(number);
    await Promise.all([forge.checks(head.commit), forge.feedback(number), forge.headOf(base)]);
  };
  const round = async (secondsLater: number) => {
    pass(secondsLater);
    const from = github.count();
    await Promise.all(branches.map((_, n) => look(n + 1)));
    const made = github.api.requests.slice(from);
    return { requests: made.length, counted: made.filter(({ status }) => status !== 304).length };
  };
  const [first, second, last] = [await round(0), await round(60), await round(58 * 60)];
  expect([first.counted <= 500, second.counted, last.counted]).toEqual([true, 0, 0]);
  expect([Math.max(first.requests, second.requests) <= 500, github.api.mostAtOnce]).toEqual([true, 1]);
});

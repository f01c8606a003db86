import { expect, test } from 'vitest';
import { openGitHub } from './support/forges/github/stand-in.ts';
import { workOn } from './support/forges/work.ts';

// test/forges has the rest, on a real Gitea too.

test('a pull request is opened once across a kill, and repaired once from a log and a review', async () => {
  const { world, forge, sync, jobsOn, everythingTold } = await workOn(await openGitHub());
  const first = world.start('run', '--agent', 'lead', '--yes', '--branch', 'x', '--pr', 'Do job_one.');
  forge.api.mishap = async (operation) => (operation === 'pulls/create' ? void (await first.kill()) : undefined);
  await first.ended;
  const { status, pullRequest } = await world.json('resume');
  expect([status, pullRequest?.number, forge.count('pulls/create')]).toEqual(['completed', 1, 1]);

  forge.check('x', 'tests', { conclusion: 'failure', log: `It lacks job_log, says ${forge.token}.` });
  await forge.review('kim', 1, { lines: [{ path: 'README.md', line: 1, body: 'Add job_review.' }] });
  await forge.comment('stranger', 1, 'Add job_stranger.');
  await sync();
  expect(await sync()).toMatchObject({ code: 0, told: '' });
  expect(jobsOn()).toEqual(['job_log', 'job_one', 'job_review']);
  expect(await forge.comments(1)).toEqual(['Add job_stranger.', expect.stringContaining(`Pushed ${forge.head('x')}`)]);
  expect(everythingTold()).not.toMatch(new RegExp(`job_stranger|${forge.token}`));
});

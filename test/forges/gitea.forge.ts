import { describe, expect, test } from 'vitest';
import { clientOf, describeContract } from '../support/forges/contract.ts';
import { eventually } from '../support/script.ts';
import { describeFollowUp } from './follow-up.ts';
import { GiteaRepository, hasGitea, NOT_EMPTY, useGitea } from './gitea.ts';

const WORKFLOW = `on: push
jobs:
  first: { runs-on: other, steps: [{ run: 'true' }] }
  tests: { runs-on: linux, steps: [{ run: make }] }
`;

/** Plays a runner of Gitea's Actions, which takes one job and fails it. */
async function failJob(gitea: GiteaRepository, log: string[]) {
  const call = async (method: string, body: object, login = {}) => {
    const headers = { 'content-type': 'application/json', ...login };
    const address = `${gitea.url}/api/actions/runner.v1.RunnerService/${method}`;
    return (await fetch(address, { method: 'POST', headers, body: JSON.stringify(body) })).json();
  };
  const { token } = await gitea.as('sam', 'POST /actions/runners/registration-token');
  const { runner } = await call('Register', { name: 'runner', token, labels: ['linux'] });
  const login = { 'x-runner-uuid': runner.uuid, 'x-runner-token': runner.token };
  const { id } = await eventually(async () => (await call('FetchTask', {}, login)).task);
  const time = new Date().toISOString();
  await call('UpdateLog', { taskId: id, rows: log.map((content) => ({ time, content })), noMore: true }, login);
  await call('UpdateTask', { state: { id, result: 'RESULT_FAILURE', stoppedAt: time } }, login);
}

describe.runIf(hasGitea)('the real Gitea', () => {
  const open = useGitea();
  describeContract(open);
  describeFollowUp(open);

  test('a failed job of its Actions comes with its log', async () => {
    const gitea = await open();
    const commit = gitea.commit('main', { '.gitea/workflows/ci.yaml': WORKFLOW });
    await failJob(gitea, ['::group::make', '\x1b[31mNo rule to make it.\x1b[0m', '::endgroup::']);
    const forge = await clientOf(gitea);
    const failed = await eventually(async () => (await forge.checks(commit)).find(({ state }) => state === 'failed'));
    expect([failed.url, await forge.logOf(failed)]).toEqual([
      `${gitea.url}/${gitea.name}/actions/runs/1/jobs/1`,
      'make\nNo rule to make it.',
    ]);
  });

  test('in an organisation, a team that may only read gives no instructions, whoever’s token asks', async () => {
    const { server } = await open();
    await server.as('sam', 'POST /orgs', { username: 'firm' });
    await server.as('sam', 'POST /orgs/firm/repos', { name: 'shop', ...NOT_EMPTY });
    for (const [user, permission] of [
      ['kim', 'write'],
      ['stranger', 'read'],
    ]) {
      const units_map = { 'repo.code': permission, 'repo.pulls': permission, 'repo.issues': permission };
      const team = { name: `${permission}rs`, includes_all_repositories: true, permission: 'read', units_map };
      await server.as(
        'sam',
        `PUT /teams/${(await server.as('sam', 'POST /orgs/firm/teams', team)).id}/members/${user}`,
      );
    }
    const gitea = new GiteaRepository(server, 'firm/shop');
    const number = await gitea.openIssue('kim', 'A fault', '');
    for (const user of ['sam', 'kim', 'stranger'] as const) await gitea.comment(user, number, 'Do this.');
    for (const token of [gitea.token, server.tokens.kim]) {
      const { remarks } = await (await clientOf(gitea, { token })).issue(number);
      expect(remarks.map(({ author }) => author)).toEqual(['sam', 'kim']);
    }
    const weak = await clientOf(gitea, { token: gitea.weakToken });
    await expect(weak.issue(number)).rejects.toThrow(/has the scope read:organization and read:user/);
  });

  test('a renamed repository is followed, and a fork’s branch of the same name is not taken for ours', async () => {
    const gitea = await open();
    gitea.commit('main', { a: '' });
    gitea.commit('x', { b: '' });
    await gitea.as('stranger', 'POST /forks', {});
    const theirs = await gitea.openPull('stranger', 'stranger:x');
    await gitea.as('sam', 'PATCH ', { name: 'renamed' });
    const forge = await clientOf(gitea);
    const ours = await forge.openPull({ head: 'x', base: 'main', title: 'Ours', body: '', draft: false });
    expect([(await forge.pull(theirs)).head.isFork, ours.number, ours.head.isFork]).toEqual([true, theirs + 1, false]);
  });
});

import { expect, test } from 'vitest';
import { openGitHub } from './support/forges/github/stand-in.ts';
import { workOn } from './support/forges/work.ts';
import { FAILS } from './support/landing.ts';
import { openPhone } from './support/phone.ts';
import { eventually, say, sh, write } from './support/script.ts';
import { openWorld, WRITER } from './support/world.ts';

const yearly = (agent: string, more = {}) => ({
  project: '$ROOT/project',
  schedule: '0 3 29 2 *',
  agent,
  message: 'Go.',
  ...more,
});
const COLLEAGUE = { ...WRITER, tier: 'team' };

test('each approval, failure, ending and pull request is told once across kill -9, and no service holds up the work', async () => {
  const [phone, forge] = [await openPhone(), await openGitHub()];
  const { world } = await workOn(forge, {
    agents: { lead: WRITER, idler: COLLEAGUE, loser: COLLEAGUE },
    script: { lead: [sh('echo secret code'), write('a.txt', 'a')], idler: say('All is well.'), loser: FAILS },
    config: {
      notify: [phone.service('hangs'), phone.service('fails'), phone.service()],
      automations: {
        nightly: yearly('lead', { pr: true }),
        quiet: yearly('idler'),
        broken: yearly('loser'),
        tickets: { project: '$ROOT/project', label: 'cadre' },
      },
    },
  });
  let server = await world.serve();
  await eventually(() => forge.count('issues/list-for-repo'));
  await eventually(() =>
    /Automations: nightly \(next 29 Feb .* (UTC|GMT\S*|[A-Z]+T)\).*tickets \(waits for an issue\)/.test(
      server.output.stderr,
    ),
  );
  expect(world.model.requests).toEqual([]);

  const run = (id: string) => server.api('POST /automations/:id/runs', { id });
  const { conversationId } = await run('nightly');
  expect(await phone.shows('nightly')).toEqual({
    title: 'project: nightly asks for permission',
    url: `${server.url}/c/${conversationId}`,
    needsYou: true,
  });
  await expect(run('nightly')).rejects.toThrow('The last run of nightly has not ended');
  await server.kill();

  server = await world.serve();
  await server.answer((await server.approvals())[0].id, 'once');
  const [quiet] = await Promise.all([world.json('automations', 'run', 'quiet'), run('broken')]);
  expect(quiet).toMatchObject({ code: 0, text: 'All is well.' });
  await eventually(() => phone.notices.length >= 5);
  const { stderr } = await server.kill();
  expect(stderr).toMatch(/A notice was not sent\. 127\S+ refused the notice/);
  expect(stderr).not.toMatch(/secret-part|did not answer/);

  server = await world.serve();
  const [{ id }] = (await server.api('GET /notices')).services.slice(-1);
  await server.api('POST /notices/services/:id/test', { id });
  expect(phone.titles().sort()).toEqual([
    'Notices from Cadre arrive here',
    'project: broken has failed',
    'project: nightly asks for permission',
    'project: nightly is done',
    expect.stringMatching(/^project: pull request #1 is open: /),
    'project: quiet is done',
  ]);
  const { automations } = await server.api('GET /automations');
  expect(automations.map(({ lastRun }) => lastRun)).toMatchObject([
    { status: 'completed', pullRequest: { number: 1 }, costUsd: expect.toSatisfy((usd) => usd > 0) },
    { status: 'completed', branch: null },
    { status: 'failed', branch: null, problem: expect.any(String) },
    null,
  ]);
  expect(world.git('branch', '--list', 'cadre/*')).toMatch(/^ +cadre\/nightly-\d{8}-\d{6}\n$/);
});

test('a notice outlives a crash and a busy service, and is not sent again once it has arrived', async () => {
  const phone = await openPhone();
  phone.mishaps.push('busy');
  const config = { notify: [phone.service()], automations: { quiet: yearly('lead') } };
  const world = await openWorld({ config, script: { lead: say('All is well.') } });
  const first = await world.serve();
  await first.api('POST /automations/:id/runs', { id: 'quiet' });
  await eventually(() => first.output.stderr.includes('A notice was not sent yet'));
  await first.kill();
  const second = await world.serve();
  await phone.shows('quiet is done');
  await second.api('POST /automations/:id/runs', { id: 'quiet' });
  await eventually(() => phone.notices.length >= 2);
  expect(new Set(phone.notices.map(({ url }) => url)).size).toBe(2);
});

test('the templates for a red main branch and for reviews are told what the forge knows, once', async () => {
  const forge = await openGitHub();
  const { world } = await workOn(forge, {
    agents: { reader: COLLEAGUE },
    script: {
      lead: [write('mended.txt', 'a')],
      reader: [sh('cat b.txt'), ({ results }) => say(`I read ${results[0]}`)],
    },
    config: { security: { allow: ['run_command'] } },
  });
  const server = await world.serve();
  for (const { title, summary, ...template } of (await server.api('GET /automations')).templates) {
    const agent = template.name === 'review' ? 'reader' : 'lead';
    await server.api('POST /automations', { body: { ...template, agent, project: world.project, enabled: false } });
  }
  const run = async (id: string) =>
    server.settled((await server.api('POST /automations/:id/runs', { id })).conversationId);

  await expect(run('mend-main')).rejects.toThrow('CI has no new failure');
  forge.check(forge.commit('main', { 'a.txt': 'a' }), 'tests', { conclusion: 'failure', log: 'quince is missing' });
  const { branch } = await run('mend-main');
  expect(world.calls('lead')[0].text).toMatch(/CI fails on main.*<log>.*quince is missing.*Make these checks pass/s);
  expect(forge.files(branch)).toEqual(['README.md', 'a.txt', 'mended.txt']);
  forge.check(forge.commit('main', { 'a.txt': 'more' }), 'tests', { conclusion: 'failure' });
  await expect(run('mend-main')).rejects.toThrow('CI has no new failure');

  forge.commit('topic', { 'b.txt': 'pear\n' });
  await forge.openPull('kim', 'topic');
  expect((await run('review')).text).toContain('I read pear');
  expect(world.calls('reader')[0].text).toMatch(/Pull request #2 .*<diff>\ndiff --git a\/b\.txt.*\+pear/s);
  await expect(run('review')).rejects.toThrow('No open pull request');
  expect(world.git('branch', '--list', 'cadre/review*')).toBe('');
});

test('an automation that lacks only a forge says how to do without one', async () => {
  const automations = { nightly: yearly('lead', { pr: true }) };
  const world = await openWorld({ agents: { lead: COLLEAGUE }, config: { automations } });
  expect((await world.cadre('automations')).stderr).toMatch(/no remote called origin.*Or have it open no pull request/);
});

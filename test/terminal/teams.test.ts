import { describe, expect, test } from 'vitest';
import { after, eventually, hang, plan, read, say, task, write } from '../support/script.ts';
import { openWorld, READER, WRITER } from '../support/world.ts';
import { hasTmux, inTerminal } from './tmux.ts';

/** A chat with an accepted team of two. `api` works until it is let go, and `web` until it is interrupted. */
async function withTeam(flags: string[], config = '') {
  const api = { isLetGo: false };
  const world = await openWorld({
    agents: { api: READER, web: READER },
    script: {
      'job:plan': plan(['api', 'web'], [task('t1', 'api'), task('t2', 'web')]),
      api: [{ ...read(), text: 'Looking at the API.' }, after(() => api.isLetGo, say('The API is done.'))],
      web: ({ text }) => (text.includes('Go on, web.') ? say('The page is done.') : hang),
    },
  });
  world.put('../home/config.yaml', `${world.file('../home/config.yaml')}${config}`);
  const chat = inTerminal(world, ['chat', ...flags]);
  await chat.shows('lead>');
  chat.enter('/team Build it');
  await chat.shows(/A team for: Build it[\s\S]*t2 Task t2 \(web\)[\s\S]*\[y\]es/);
  chat.enter('y');
  await eventually(() => world.calls('api').length === 2 && world.calls('web').length === 1);
  return { world, chat, api };
}

describe.skipIf(!hasTmux)('a team in the terminal', () => {
  test('in-process: pick, show, write to and interrupt members, and see the tasks', async () => {
    const { world, chat, api } = await withTeam([], 'teammateMode: in-process\n');
    await chat.shows(/❯ lead .*\n +api .*thinking.*\n +web .*thinking/);
    expect(chat.panes()).toHaveLength(1);
    chat.press('C-t');
    await chat.shows(/Task t1 \(api, in progress\)\n.*Task t2 \(web, in progress\)/);

    chat.press('S-Down');
    expect(await chat.shows(/api>\n[\s\S]*❯ api/)).not.toContain('Looking at the API.');
    chat.press('Enter');
    await chat.shows(/^api · [\s\S]*Looking at the API/);
    chat.enter('Mind the tests.');
    await chat.shows(/> Mind the tests.\n +\(not read yet\)/);
    api.isLetGo = true;
    await chat.shows('Task t1 (api, completed)');
    expect(world.calls('api').at(-1)?.text).toContain('Mind the tests.');

    chat.press('S-Up', 'S-Up');
    await chat.shows('❯ web');
    chat.press('Escape');
    await chat.shows(/❯ web +idle/);
    expect(world.calls('web')[0]?.abandoned).toBe(true);
    chat.enter('Go on, web.');
    await chat.shows('Task t2 (web, completed)');
    chat.press('C-t');
    await chat.hides('Task t2 (web');
  });

  test('tmux: a pane for each member, which takes its keys and closes with the team', async () => {
    const { world, chat, api } = await withTeam([]);
    const [, apiPane, webPane] = await eventually(() => chat.panes().length === 3 && chat.panes());
    await apiPane.shows(/Looking at the API[\s\S]*api>/);
    await webPane.shows(/job_t2[\s\S]*web>/);

    webPane.press('Escape');
    await webPane.shows('Interrupted.');
    webPane.enter('Go on, web.');
    await webPane.shows('The page is done.');
    expect(chat.panes()).toHaveLength(3);
    api.isLetGo = true;
    await eventually(() => chat.panes().length === 1 && world.calls('lead').at(-1)?.text.includes('The API is done.'));
    await chat.shows(/─{120}\nlead>\n❯ lead +idle/);
  });

  test('the flag beats the config, and leaving closes the panes and keeps the work', async () => {
    const { world, chat, api } = await withTeam(['--teammate-mode', 'tmux'], 'teammateMode: in-process\n');
    await eventually(() => chat.panes().length === 3);
    chat.press('C-d');
    await chat.shows(/Unfinished work is kept[\s\S]*exit 0/);
    expect(chat.panes()).toHaveLength(1);

    api.isLetGo = true;
    const member = inTerminal(world, ['attach', 'WEB']);
    await member.shows('web>');
    member.enter('Go on, web.');
    await member.shows('not read yet');
    expect(await world.json('resume')).toMatchObject({ status: 'completed' });
    await member.shows('exit 0');
  });

  test('members for whom the window has no room stay in the chat', async () => {
    const names = ['a', 'b', 'c', 'd', 'e'];
    const members = names.map((name) => ({ name, agentId: 'api' }));
    const tasks = names.map((name) => task(name, name));
    const world = await openWorld({ agents: { api: READER }, script: { 'job:plan': plan(members, tasks), api: hang } });
    const chat = inTerminal(world, ['chat'], { rows: 8, columns: 200 });
    await chat.shows('lead>');
    chat.enter('/team Build it');
    await chat.shows('[y]es');
    chat.enter('y');
    await chat.shows('A member has no pane');
    await eventually(() => world.calls('api').length === 5);
    chat.press('Escape');
    await eventually(() => chat.panes().length === 1);
  });
});

test('with no terminal a proposal is shown whole, and the chat names a landing by its member', async () => {
  const world = await openWorld({
    agents: { api: WRITER },
    script: {
      'job:plan': say(
        JSON.stringify({
          reasoning: 'One is enough.',
          members: [{ name: 'backend', agentId: 'api' }],
          phases: [{ name: 'build', tasks: [task('t1', 'backend')] }],
        }),
      ),
      api: [write('a.txt', 'a')],
    },
  });
  const { code, stderr } = await world.cadre('run', '/team Build it');
  expect([code, stderr]).toEqual([3, expect.stringMatching(/backend \(api.*t1 Task t1.*Estimated cost/s)]);
  await world.cadre('resume', '--yes');
  if (hasTmux) await inTerminal(world, ['chat']).shows('backend: landed a.txt');
});

import { describe, expect, test } from 'vitest';
import { after, delegate, eventually, hang, plan, read, say, sh, task, write } from '../support/script.ts';
import { openWorld, READER } from '../support/world.ts';
import { COLOUR, hasTmux, inTerminal } from './tmux.ts';

describe.skipIf(!hasTmux)('cadre run on a terminal', () => {
  test.each([
    { NO_COLOR: '', isColoured: true },
    { NO_COLOR: '1', isColoured: false },
  ])('shows who is doing what, and then takes that away (%j)', async ({ NO_COLOR, isColoured }) => {
    let isLetGo = false;
    const slow = [read(), after(() => isLetGo, say('Read.'))];
    const world = await openWorld({
      agents: { api: READER, web: READER },
      script: { lead: [delegate('api', 'web'), say('All __init__ **read**.')], api: slow, web: slow },
    });
    const run = inTerminal(world, ['run', 'Go.'], { env: { NO_COLOR }, rows: 10, columns: 70 });
    await run.shows(/lead: run_specialist api.* and 1 more.*\n. api: thinking \([1-9].*\n. web: thinking/);
    expect(COLOUR.test(run.screen('-e'))).toBe(isColoured);
    isLetGo = true;
    await run.shows(
      isColoured ? /All __init__ read\.\ncompleted: .*\nexit 0/ : /All __init__ \*\*read\*\*\.\ncompleted: .*\nexit 0/,
    );
    expect(run.screen('-S', '-')).not.toMatch(/thinking|\n\n\S/);
  });

  test('asks for approvals until it gets an answer, and remembers "always"', async () => {
    const world = await openWorld({ script: { lead: [sh('touch a'), sh('touch b'), sh('touch b'), say('Done.')] } });
    const run = inTerminal(world, ['run', 'Go.']);
    await run.shows(/touch a\n.*\n\[y\]es/);
    run.enter('maybe');
    await run.shows(/maybe\n\[y\]es/);
    run.enter('n too risky');
    await run.shows(/touch b\n.*\n\[y\]es/);
    run.enter('a');
    await run.shows('exit 0');
    expect([world.file('a'), world.file('b')]).toEqual([undefined, '']);
    expect(world.calls('lead')[1]?.results[0]).toContain('too risky');
  });

  test('what was typed before a question appeared does not answer it', async () => {
    let hasTyped = false;
    const world = await openWorld({ script: { lead: [after(() => hasTyped, sh('touch a')), say('Done.')] } });
    const run = inTerminal(world, ['run', 'Go.']);
    await run.shows('thinking');
    run.enter('yes');
    await run.shows('yes');
    hasTyped = true;
    await run.shows(/touch a\n.*\n\[y\]es/);
    run.enter('n too risky');
    await run.shows('exit 0');
    expect([world.file('a'), world.calls('lead')[1]?.results[0]]).toEqual([
      undefined,
      expect.stringContaining('too risky'),
    ]);
  });

  test('a team card waits through a failed editor and a mistaken plan, and keeps the edits', async () => {
    const world = await openWorld({
      agents: { api: READER },
      script: { 'job:plan': plan(['api'], [task('t1', 'api')]) },
      files: { 'edit.sh': 'printf "editing: " && read -r change && sed -i.bak "$change" "$1"' },
    });
    const run = inTerminal(world, ['run', '/team Build it'], { env: { EDITOR: 'sh edit.sh' }, rows: 60 });
    const editWith = async (change: string) => {
      await run.shows(/if you like:\s*$/);
      run.enter('e');
      await run.shows(/editing:\s*$/);
      run.enter(change);
    };
    await editWith('no such command');
    await run.shows('the team still waits');
    await editWith('s/job_t1/edited_job/;s/^members:/membres:/');
    await run.shows('The plan has a mistake');
    await editWith('s/^membres:/members:/');
    await run.shows('exit 0');
    expect(world.calls('api')[0]?.text).toContain('Do edited_job.');
  });

  test('asks for trust even under --yes', async () => {
    const world = await openWorld({
      script: { lead: [write('a.txt', 'a'), say('Done.')] },
      files: { '.cadre/config.yaml': 'agent: { verifyCommands: [test -f a.txt] }' },
    });
    const run = inTerminal(world, ['run', '--yes', 'Go.']);
    await run.shows(/would run:[\s\S]*test -f a.txt[\s\S]*\[y\]es/);
    expect(world.calls('lead')).toEqual([]);
    run.enter('y');
    await run.shows(/gate: green[\s\S]*exit 0/);
  });

  test('offers a gate again after Ctrl+C, and saves it on yes', async () => {
    const world = await openWorld({ files: { 'package.json': '{ "scripts": { "test": "node --test" } }' } });
    const left = inTerminal(world, ['run', 'Go.']);
    await left.shows('[y/N]');
    left.press('C-c');
    await left.shows('exit 130');
    expect(world.calls('lead')).toEqual([]);

    const run = inTerminal(world, ['run', 'Go.']);
    await run.shows('[y/N]');
    run.enter('y');
    await run.shows('exit 0');
    expect(world.file('.cadre/config.yaml')).toContain('npm test');
  });

  test.each([
    { when: 'while the model thinks', reply: hang, shown: 'thinking', key: 'C-c', code: 130 },
    { when: 'at a prompt', reply: sh('touch a'), shown: '[y]es', key: 'C-c', code: 130 },
    { when: 'at a prompt', reply: sh('touch a'), shown: '[y]es', key: 'C-d', code: 3 },
  ])('$key $when exits with $code', async ({ reply, shown, key, code }) => {
    const world = await openWorld({ script: { lead: [reply] } });
    const run = inTerminal(world, ['run', 'Go.']);
    await eventually(() => world.calls('lead')[0]);
    await run.shows(shown);
    run.press(key);
    expect(await run.shows(/exit \d+/)).toContain(`exit ${code}`);
    expect((await world.json('resume')).status).toBe(code === 3 ? 'needs_approval' : 'completed');
  });
});

test('in a pipe it reads - from standard input and prints plain lines', async () => {
  const world = await openWorld({ script: { lead: [read(), say('# Read.')] } });
  const run = world.start('run', '--attach', 'README.md', '-');
  run.child.stdin.end('\uFEFFFrom a pipe,\r\nin two lines.');
  const { code, stdout, stderr } = await run.ended;
  expect({ code, stdout }).toEqual({ code: 0, stdout: '# Read.\n' });
  expect(stderr).toMatch(/^lead: read_file README.md\ncompleted: [\w ,$.]+\n$/);
  expect(world.calls('lead')[0]?.latest).toMatch(/From a pipe,\r?\nin two lines/);
  expect(world.calls('lead')[0]?.latest).toContain('<attachment name="README.md">');

  const endless = world.start('run', '-');
  endless.child.stdin.on('error', () => {}).write('x'.repeat(1_000_001));
  expect(await endless.ended).toMatchObject({ code: 2, stderr: expect.stringContaining('Save it as a file') });
});

test('says what it waits for and how a halt goes on, and its conversation can be renamed and deleted', async () => {
  const replies = [{ status: 529, headers: { 'retry-after': '0.1' } }, read(), say('Done.')];
  const world = await openWorld({
    config: { budget: { requestUsd: 0.0001 } },
    script: { lead: () => replies.shift() },
  });
  const { code, stderr } = await world.cadre('run', '--new', 'Go.');
  expect([code, stderr]).toEqual([1, expect.stringMatching(/claude.*Waiting until \d\d:\d\d:\d\d/)]);
  const [, advice = ''] =
    /`cadre (resume --raise \S+)` raises the request’s budget from \$\S+ to \$/.exec(stderr) ?? [];
  expect(await world.json(...advice.split(' '))).toMatchObject({ status: 'completed', text: 'Done.' });

  const [id = ''] = (await world.cadre('conversations')).stdout.split(' ');
  expect(await world.json('conversations', 'rename', id.slice(-6), 'New', 'name')).toMatchObject({ title: 'New name' });
  expect((await world.cadre('conversations', 'delete', id)).code).toBe(3);
  expect((await world.cadre('conversations', 'delete', id, '--yes')).stdout).toBe('Deleted “New name”.\n');
});

test('every command has help beyond its options, which opens no home', async () => {
  const world = await openWorld({ env: { CADRE_HOME: '/dev/null/home' } });
  const listed = (await world.cadre('--help')).stdout.split('Commands:')[1] ?? '';
  const names = [...listed.matchAll(/^ {2}(?!help)(\w+)/gm)].map(([, name]) => name as string);
  expect(names).toEqual(expect.arrayContaining(['run', 'chat', 'attach', 'mcp', 'doctor']));
  for (const { code, stdout } of await Promise.all(names.map((name) => world.cadre(name, '--help')))) {
    expect(code).toBe(0);
    expect(stdout).not.toContain('undefined');
  }
});

import { expect, test } from 'vitest';
import { gate, NOTHING_BAD, openProject, PAUSE, paused, statusesOf } from '../support/landing.ts';
import { delegate, edit, sh, write } from '../support/script.ts';

const COMMIT = 'git add --all && git -c user.name=A -c user.email=a@example.com commit -qm Work';
const inCheckout = (command: string) => sh(command, { inCheckout: true });

test('inCheckout asks, is refused while the work is red, lands it first, and leaves the worktree up to date', async () => {
  const command = `${COMMIT} && echo made > there.txt`;
  const world = await openProject({
    config: gate(NOTHING_BAD),
    script: {
      lead: [
        write('a.txt', 'bad'),
        inCheckout(command),
        edit('a.txt', 'bad', 'good'),
        inCheckout(command),
        sh('git log --format=%s; git status --porcelain; cp there.txt after.txt'),
      ],
    },
  });
  const server = await world.serve();
  const id = await server.begin();
  for (const _ of ['red', 'green']) {
    const [approval] = await server.approvals();
    expect(approval?.question).toMatchObject({ tool: 'run_in_checkout', detail: command });
    expect([world.git('log', '--format=%s'), world.git('status', '--porcelain')]).toEqual(['Begin\n', '']);
    await server.answer(approval?.id ?? '', 'once');
  }
  expect((await server.settled(id)).changes).toMatchObject([
    { status: 'landed', files: ['a.txt'] },
    { status: 'landed', files: ['after.txt'] },
  ]);
  expect(world.calls('lead')[2]?.latest).toMatch(/did not run.*bad/s);
  expect(world.calls('lead')[5]?.results[0]?.trim()).toBe('Work\nBegin\n?? there.txt');
  expect([world.git('show', 'HEAD:a.txt'), world.file('after.txt')]).toEqual(['good', 'made\n']);
});

test('after kill -9 during inCheckout the work has landed once, and the command is not run again', async () => {
  const world = await openProject({
    files: { 'list.txt': 'one\n' },
    script: {
      lead: [edit('list.txt', 'one', 'one two'), inCheckout(`echo ran >> ../ran; ${PAUSE}`), write('after.txt', 'x')],
    },
  });
  const run = world.start('run', '--yes', 'Go.');
  await paused(world);
  await run.kill();
  const report = await world.json('resume', '--yes');
  expect([report.status, statusesOf(report)]).toEqual(['completed', ['lead landed', 'lead landed']]);
  expect(world.calls('lead')[2]?.latest).toMatch(/Interrupted/);
  expect(['list.txt', '../ran', 'after.txt'].map((path) => world.file(path))).toEqual(['one two\n', 'ran\n', 'x']);
});

test('a commit in a worktree is said to stay behind, and a writer’s child cannot reach the checkout', async () => {
  const world = await openProject({
    script: { lead: [write('a.txt', 'a'), sh(COMMIT), delegate('a')], a: [inCheckout('touch there.txt')] },
  });
  expect(statusesOf(await world.run())).toEqual(['lead landed']);
  expect(world.calls('lead')[2]?.latest).toMatch(/commit stays behind.*inCheckout/s);
  expect(world.calls('a')[1]?.latest).toMatch(/whoever briefed you/);
  expect([world.git('log', '--format=%s'), world.git('status', '--porcelain')]).toEqual(['Begin\n', '?? a.txt\n']);
});

test('work goes on, and can be undone, after inCheckout has made a plain folder a repository', async () => {
  const world = await openProject({
    git: false,
    script: { lead: [write('a.txt', 'a'), inCheckout(`git init -q && ${COMMIT}`), write('b.txt', 'b')] },
  });
  const { changes } = await world.run();
  await world.cadre('changes', 'undo', changes[0]?.id ?? '');
  expect(world.git('status', '--porcelain')).toBe(' D a.txt\n?? b.txt\n');
});

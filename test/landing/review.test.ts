import { describe, expect, test } from 'vitest';
import { changesOf, DONE, gate, oneRound, openProject, sandboxed, statusesOf } from '../support/landing.ts';
import { delegate, edit, eventually, sh, write } from '../support/script.ts';

describe('under agent.landing: review', () => {
  const reviewed = (command: string) => gate(command, { landing: 'review', verifyMaxRounds: 1 });
  const options = {
    config: reviewed('true'),
    script: { lead: [write('a.txt', 'one'), DONE, edit('a.txt', 'one', 'two'), DONE, edit('a.txt', 'two', 'three')] },
  };

  test('green work waits for the user, even with --yes, can go to a branch, and lands from another process', async () => {
    const world = await openProject(options);
    const { code, changes } = await world.run();
    expect([code, changes, world.file('a.txt')]).toMatchObject([3, [{ status: 'review' }], undefined]);
    await world.cadre('changes', 'branch', changes[0]?.id ?? '', '--name', 'look');
    expect(world.git('show', 'look:a.txt')).toBe('one');
    expect([(await world.cadre('changes', 'land')).code, world.file('a.txt')]).toEqual([0, 'one']);
  });

  test('a check that is saved while the work waits runs before it lands', async () => {
    const world = await openProject({ ...options, config: { agent: { landing: 'review' } } });
    const server = await world.serve();
    await server.begin();
    await server.approvals();
    world.configure(sandboxed(reviewed('test ! -f a.txt')));
    const landing = server.api('POST /changes/:id', { id: (await changesOf(world))[0]?.id, body: { action: 'land' } });
    await expect(landing).rejects.toThrow(/test ! -f a\.txt/);
    expect(world.file('a.txt')).toBeUndefined();
  });

  test('a comment or a message in the chat sends it back to be corrected, and discarding it lands nothing', async () => {
    const world = await openProject(options);
    const server = await world.serve();
    const id = await server.begin();
    const [approval] = await server.approvals();
    const changeId = (await server.report(id)).changes[0]?.id;
    const offered = (line: string) =>
      eventually(async () => {
        const { change, diff } = await server.api('GET /changes/:id', { id: changeId });
        return change.status === 'review' && diff.includes(line) && server.approvals();
      });
    await server.answer(approval?.id ?? '', 'deny', { reason: 'Make it two.' });
    await offered('+two');
    await server.send(id, 'Make it three.');
    expect(await offered('+three')).toHaveLength(1);
    expect([2, 4].map((step) => world.calls('lead')[step]?.latest.match(/Make it \w+/g))).toEqual([
      ['Make it two'],
      ['Make it three'],
    ]);
    await server.api('POST /changes/:id', { id: changeId, body: { action: 'discard' } });
    expect([statusesOf(await server.settled(id)), world.file('a.txt')]).toEqual([['lead discarded'], undefined]);
  });
});

test('work that throws away uncommitted edits asks first, unless they are the conversation’s own', async () => {
  const world = await openProject({
    files: { '.gitignore': 'cache/\n' },
    script: {
      lead: [write('scratch.txt', 'x'), DONE, sh('rm scratch.txt'), DONE, sh('git checkout -- . && git clean -fdx')],
    },
  });
  world.put('README.md', 'My edit.\n');
  world.put('notes.txt', 'My notes.');
  world.put('cache/dear.bin', 'Hours of work.');
  const server = await world.serve();
  const id = await server.begin();
  await server.settled(id);
  await server.send(id, 'Remove your scratch file.');
  expect([(await server.settled(id)).status, world.file('scratch.txt')]).toEqual(['completed', undefined]);

  await server.send(id, 'Clean up.');
  const [approval] = await server.approvals();
  expect(approval?.question).toMatchObject({ kind: 'landing', discards: ['README.md', 'notes.txt'] });
  await server.answer(approval?.id ?? '', 'deny');
  expect(statusesOf(await server.settled(id))).toEqual(['lead held']);
  expect(['README.md', 'notes.txt', 'cache/dear.bin'].map((path) => world.file(path))).toEqual([
    'My edit.\n',
    'My notes.',
    'Hours of work.',
  ]);
});

test('held work that throws away the user’s file does not land along with a sibling’s', async () => {
  const world = await openProject({
    config: oneRound('test ! -f main.txt || test -f lib.txt'),
    script: {
      lead: [delegate('a'), delegate('b')],
      a: [sh('rm notes.md; touch main.txt')],
      b: [write('lib.txt', 'x')],
    },
  });
  world.put('notes.md', 'Mine.');
  expect([statusesOf(await world.json('run', 'Go.')), world.file('notes.md')]).toEqual([
    ['a held', 'b landed'],
    'Mine.',
  ]);
});

test.each([
  { who: 'a colleague', script: { lead: [sh('git switch other; touch a.txt')] } },
  { who: 'a colleague that was sent back', script: { lead: [sh('git switch other; touch bad'), DONE, sh('rm bad')] } },
  { who: 'a writer’s specialist', script: { lead: [write('b.txt', 'b'), delegate('a')], a: [sh('git switch other')] } },
])('$who on another branch asks before that branch’s files land', async ({ script }) => {
  const world = await openProject({ config: gate('test ! -f bad'), script });
  world.git('switch', '-c', 'other');
  world.put('theirs.txt', 'x');
  world.git('add', 'theirs.txt');
  world.git('commit', '-m', 'Other');
  world.git('switch', '-');
  expect([(await world.json('run', 'Go.')).status, world.file('theirs.txt')]).toEqual(['needs_approval', undefined]);
  expect((await changesOf(world)).flatMap(({ notes }) => notes).join()).toMatch(/left on other .*theirs\.txt/);
  await world.json('resume', '--yes');
  expect(world.file('theirs.txt')).toBe('x');
});

test('a new branch with the writer’s own commits asks nothing', async () => {
  const line =
    'git switch -c mine; touch a.txt; git add .; git -c user.name=A -c user.email=a@b commit -m A; git switch -c more';
  const world = await openProject({ script: { lead: [sh(line)] } });
  expect(statusesOf(await world.json('run', 'Go.'))).toEqual(['lead landed']);
});

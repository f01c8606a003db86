import { chmodSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { LINES, meanwhile, openProject, PAUSE, paused, release } from '../support/landing.ts';
import { delegate, edit, sh, write } from '../support/script.ts';

test('undo reverses one landing and keeps what came after, or names the file that prevents it', async () => {
  const world = await openProject({
    files: { 'shared.txt': LINES },
    script: {
      lead: [delegate('a', 'b')],
      a: [edit('shared.txt', 'line 2;', 'a;')],
      b: [edit('shared.txt', 'line 17;', 'b;')],
    },
  });
  const { changes } = await world.run();
  const idOf = (agent: string) => changes.find((change) => change.agent === agent)?.id ?? '';
  world.put('shared.txt', world.file('shared.txt')?.replace('b;', 'mine;') ?? '');
  expect(await world.cadre('changes', 'undo', idOf('b'))).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/shared\.txt/),
  });
  await world.cadre('changes', 'undo', idOf('a'));
  expect(world.file('shared.txt')).toBe(LINES.replace('line 17;', 'mine;'));
});

test('undo spares what the user pulled and saved while a command ran, and restores modes', async () => {
  const world = await openProject({
    files: { 'shared.txt': LINES, 'private.sh': 'true\n' },
    script: { lead: [edit('shared.txt', 'line 2;', 'lead;'), sh(`${PAUSE}; echo made > made.txt; rm private.sh`)] },
  });
  world.git('switch', '-c', 'upstream');
  world.put('pulled.txt', 'pulled');
  world.git('add', '--all');
  world.git('commit', '--message=Upstream');
  world.git('switch', 'main');
  chmodSync(join(world.project, 'private.sh'), 0o600);
  const run = world.run();
  await paused(world);
  world.git('pull', '--ff-only', '.', 'upstream');
  world.put('shared.txt', LINES.replace('line 10;', 'mine;'));
  world.put('notes.txt', 'mine');
  release(world);
  expect((await run).changes).toMatchObject([{ status: 'landed', files: ['made.txt', 'private.sh', 'shared.txt'] }]);
  await world.cadre('changes', 'undo');
  expect(['shared.txt', 'notes.txt', 'pulled.txt', 'made.txt'].map((path) => world.file(path))).toEqual([
    LINES.replace('line 10;', 'mine;'),
    'mine',
    'pulled',
    undefined,
  ]);
  expect(statSync(join(world.project, 'private.sh')).mode & 0o777).toBe(0o600);
});

test('undo leaves an edit that the user had made too, and says when the work is not in the checkout', async () => {
  const theirs = LINES.replace('line 2;', 'same;');
  const world = await openProject({
    files: { 'shared.txt': LINES },
    script: {
      lead: [write('shared.txt', theirs), write('a.txt', 'a'), meanwhile(() => world.put('shared.txt', theirs))],
    },
  });
  await world.run();
  world.git('switch', '-c', 'feature');
  world.git('add', '--all');
  world.git('commit', '--message=Feature');
  world.git('switch', 'main');
  expect(await world.cadre('changes', 'undo')).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/not in your checkout/),
  });
  world.git('switch', 'feature');
  expect((await world.cadre('changes', 'undo')).code).toBe(0);
  expect([world.file('shared.txt'), world.file('a.txt')]).toEqual([theirs, undefined]);
});

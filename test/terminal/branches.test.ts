import { expect, test } from 'vitest';
import { say, write } from '../support/script.ts';
import { openWorld } from '../support/world.ts';

const IDENTITY = { '../user/.gitconfig': '[user]\nname = Tester\nemail = tester@example.com\n' };

test('a branch is worked on, commented on and applied, and that work is committed without the user’s', async () => {
  const world = await openWorld({
    files: IDENTITY,
    script: { lead: [write('a.txt', 'one\ntwo\n'), say('Written.'), write('b.txt', 'b'), say('Mended.')] },
  });
  world.put('README.md', 'My own edit.\n');
  expect((await world.cadre('run', '--base', 'main', 'Go.')).code).toBe(2);
  const { stderr } = await world.cadre('run', '--branch', 'topic', 'Go.');
  expect(stderr).toContain(`branch topic: ${world.git('rev-parse', 'topic').slice(0, 7)}`);
  expect((await world.cadre('branches', 'show')).stdout).toMatch(/^topic, from main: not checked.*\(Tester\).*\+two/s);

  expect((await world.cadre('branches', 'comment', '-m', 'a.txt:3 Why?')).stderr).toContain('does not show a.txt:3');
  await world.cadre('branches', 'comment', 'topic', '-m', 'a.txt:2 Why?', '-m', 'Add b.');
  expect(world.calls('lead')[2]?.latest).toMatch(/Add b\..*a\.txt.*two.*Why\?/s);

  expect((await world.cadre('branches', 'apply')).code).toBe(0);
  expect((await world.cadre('changes', 'commit', '-m', 'Add both')).stdout).toContain('Add both');
  expect(world.git('show', '--format=%s', '--name-only')).toBe('Add both\n\na.txt\nb.txt\n');
  expect(world.git('status', '--short')).toBe(' M README.md\n');
  await world.cadre('branches', 'forget');
  expect((await world.cadre('branches')).stdout).toBe('');
});

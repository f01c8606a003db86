import { expect, test } from 'vitest';
import { openGitHub } from '../support/forges/github/stand-in.ts';
import { say, write } from '../support/script.ts';
import { openWorld } from '../support/world.ts';
import { hasTmux, inTerminal } from './tmux.ts';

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
  const { conversationId } = await world.json('branches', 'update');
  await world.cadre('conversations', 'delete', conversationId, '--yes');
  expect(await world.json('branches', 'comment', '-m', 'Again.')).toMatchObject({ branch: 'topic', text: 'Written.' });
  await world.cadre('branches', 'forget');
  expect((await world.cadre('branches')).stdout).toBe('');
});

test.skipIf(!hasTmux)('the chat starts a branch and opens its pull request, which a sync then repairs', async () => {
  const github = await openGitHub();
  const world = await openWorld({
    config: { forges: github.config() },
    script: { lead: [write('Jenkinsfile', 'build'), say('Written.'), write('b.txt', 'b'), say('Repaired.')] },
  });
  github.adopt(world);
  const chat = inTerminal(world, ['chat']);
  await chat.shows('lead>');
  for (const [typed, shown] of [
    ['/branch topic', /^lead · project · topic/],
    ['Go.', /landed Jenkinsfile on topic.*idle/s],
    ['/pr Build it', /changes what CI runs: Jenkinsfile.*\[y\]es or \[n\]o/s],
    ['y', /Pull request #1 is open.*idle/s],
    ['/branch', /Pull request #1 open: http.*\(Sam\)/s],
    ['/exit', 'exit 0'],
  ] as const) {
    chat.enter(typed);
    await chat.shows(shown);
  }

  await github.status('topic', 'lint', 'failure', 'b.txt is missing');
  const [{ url, title }] = await github.pulls();
  const { code, stdout, stderr } = await world.cadre('pr', 'sync');
  expect([code, stdout, title]).toEqual([0, 'Repaired.\n', 'Build it']);
  expect(stderr).toContain(`branch topic: ${github.head('topic')?.slice(0, 7)}\npull request #1: ${url}`);
  expect((await world.cadre('doctor')).stdout).toMatch(/ok +forge: /);
});

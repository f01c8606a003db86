import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { needsSandbox } from '@cadre/testkit';
import { describe, expect } from 'vitest';
import { after, eventually, say, sh, write } from '../support/script.ts';
import { button, field, link, openChat, openPage, region, see, send, test } from './browser.ts';
import { inspect } from './inspect.ts';

const ALLOWED = { allow: ['run_command'] };

test('work under way is read as it is written, and leaves nothing behind when it comes to nothing', async () => {
  let reached = 0;
  const steps = [
    write('draft.txt', 'first words\n'),
    sh('echo later words >> draft.txt'),
    sh('rm draft.txt'),
    say('No need.'),
  ];
  const { world, server, page } = await openChat({
    config: { security: ALLOWED },
    script: { lead: [sh('true'), ...steps.map((step, at) => after(() => reached > at, step))] },
  });
  await send(page, 'Go.');
  await eventually(() => world.calls('lead')[1]);
  expect((await server.api('GET /changes')).changes).toMatchObject([{ status: 'open', files: [] }]);
  expect(await world.cadre('changes', 'show')).toMatchObject({ code: 2, stdout: '' });
  await page.reload();
  await see(page, 'Working…');
  expect(await region(page, /^Change/).count()).toBe(0);
  await link(page, 'Changes').click();
  await see(page, 'No changes yet');

  reached = 1;
  await see(page, 'Under way');
  await link(page, /draft\.txt.*Being written/).click();
  await see(page, 'first words');
  reached = 2;
  await inspect(page, 'under-way', 'later words');
  expect((await world.cadre('changes', 'show')).stdout).toMatch(/by lead: being written\n[\s\S]*\+later words/);
  reached = 3;
  await see(page, 'Nothing has changed so far.');
  reached = 4;
  await inspect(page, 'gone', 'There is no such change');
  await page.goBack();
  await see(page, 'No changes yet');
  await page.goBack();
  await see(page, 'No need.');
  await region(page, /^Change/).waitFor({ state: 'detached' });
});

test('in a plain folder, undone work lands again, and every tab shows that landing under way', async () => {
  const { world, server, page } = await openChat({
    git: false,
    config: { agent: { verifyCommands: ['while test -e $ROOT/wait; do sleep 0.05; done'] } },
    script: { lead: [write('a.txt', 'plain words\n')] },
  });
  await send(page, 'Go.');
  await button(page, /Gate passed.*Landed/).waitFor();
  await link(page, 'Review').click();
  await see(page, 'plain words');
  await button(page, 'Undo…').click();
  await button(page, 'Undo').click();
  await inspect(page, 'undone', 'Land unchecked…');
  expect([world.file('a.txt'), await button(page, /^(Make a branch|Commit)/).count()]).toEqual([undefined, 0]);

  world.put('../wait', '');
  world.put('other.txt', 'so that the gate runs again');
  await button(page, 'Land').dblclick();
  const other = await openPage();
  await other.goto(server.signInLink);
  await link(other, 'Changes').waitFor();
  await other.goto(page.url());
  await inspect(other, 'landing', 'Landing…');
  expect(await other.getByRole('main').getByRole('button', { name: /^Land/, disabled: true }).count()).toBe(2);
  expect((await world.cadre('changes')).stdout).toContain('undone (land under way)');
  rmSync(join(world.root, 'wait'));
  await button(other, 'Undo…').waitFor();
  expect(world.file('a.txt')).toBe('plain words\n');
  expect(await page.locator('[data-sonner-toast][data-type=error]').count()).toBe(0);
  await page.goto(`${server.url}/settings/project`);
  await inspect(page, 'plain-folder', 'The gate, diffs and undo work all the same');
});

test('a landing names the edits that it throws away, goes back with a comment, and is followed by its install', async () => {
  const { world, server, page } = await openChat({
    files: { 'package.json': '{}', '.gitignore': 'installed\n', 'sum.test.js': "test('adds', () => {});\n" },
    config: { security: ALLOWED, agent: { worktrees: { setupCommands: ['touch installed'] } } },
    script: {
      lead: [
        sh('git checkout README.md; rm sum.test.js'),
        say('Tidied.'),
        sh(`echo '{ "dependencies": { "left": "1" } }' > package.json`),
        say('Added.'),
      ],
    },
  });
  world.put('README.md', 'My own edit.\n');
  await send(page, 'Go.');
  const card = region(page, /ready to land/);
  await see(card, /throws away your uncommitted edits to:\s*README\.md/);
  await see(card, 'Deleted tests: all of sum.test.js');
  expect(await card.getByText('throws away').count()).toBe(1);
  await inspect(page, 'landing-card', 'sends the work back');
  await link(page, 'Review the diff').click();
  await inspect(page, 'discards', 'My own edit.');
  await see(page, 'throws away uncommitted edits to README.md');
  expect((await world.cadre('changes', 'show')).stdout).toContain('throws away uncommitted edits to README.md');

  await page.goBack();
  await button(card, /^2 files/).click();
  await button(region(card, 'Diff of sum.test.js'), 'Comment on removed line 1').click();
  await page.keyboard.type('Was this test wrong?');
  await field(page, 'Comment').fill('Add the dependency too.');
  expect(await button(card, /land$/i).count()).toBe(0);
  await button(page, 'Send back').click();
  await button(card, /^3 files.*package\.json/).waitFor();
  for (const part of ['Add the dependency too.', 'sum.test.js', "test('adds'", 'Was this test wrong?'])
    expect(world.calls('lead')[2]?.latest).toContain(part);
  expect((await server.api('GET /changes')).changes).toMatchObject([{ rounds: 0, reason: null }]);
  await button(page, 'Throw away and land').click();

  await inspect(page, 'install', 'asks to install new dependencies');
  expect([world.file('README.md'), world.file('installed')]).toEqual(['A project to test with.\n', undefined]);
  await button(page, 'Install').click();
  await eventually(() => world.file('installed') === '');
});

test('work that changes the gate says so, and names the tests that it deletes', async () => {
  const { world, page } = await openChat({
    files: { 'check.sh': 'test -e sum.test.js', 'sum.test.js': "test('adds', () => {});\n" },
    config: { security: ALLOWED, agent: { verifyCommands: ['sh check.sh'] } },
    script: { lead: [sh('rm sum.test.js; echo true > check.sh')] },
  });
  await send(page, 'Go.');
  await button(page, /Deleted tests.*sum\.test\.js.*Held/).click();
  await see(page, 'accepts the checks as this work defines them');
  await inspect(page, 'redefined', 'as they were before this work changed check.sh');
  expect((await world.cadre('changes', 'show')).stdout).toMatch(
    /Deleted tests.*\n.*before this work changed check\.sh/,
  );
});

test('a huge diff is shortened, hides no other file, and leaves every action in reach', async () => {
  const { world, page } = await openChat({
    files: { 'dos.txt': 'one\r\ntwo\r\n' },
    config: { security: ALLOWED, agent: { verifyMaxRounds: 1, verifyCommands: ['test ! -e big.lock'] } },
    script: { lead: [sh("seq 400000 > big.lock; seq 9000 | xargs > bundle.js; printf 'one\\ntwo\\n' > dos.txt")] },
  });
  world.git('branch', 'taken');
  await send(page, 'Go.');
  await link(page, 'Needs you 1').click();
  await button(page, /3 files.*Held/).click();
  await see(page, 'This diff is too large to show whole. For all of it: git diff');
  await see(region(page, 'Diff of bundle.js'), 'more characters');
  await see(region(page, 'Diff of dos.txt'), 'Line ends CRLF → LF');
  expect(await region(page, 'Diff of dos.txt').getByText('CR', { exact: true }).count()).toBe(2);
  await button(page, /^big\.lock.*Shortened/).click();
  await button(page, /^Show more \(\d+ lines left/).waitFor();

  await link(page, 'Review').click();
  await button(page, 'Make a branch…').click();
  await field(page, 'Branch name').fill('taken');
  await button(page, 'Make the branch').click();
  await see(page, '"taken" is already taken');
  await field(page, 'Branch name').fill('big');
  await button(page, 'Make the branch').click();
  await see(page, 'It is on the branch big.');

  world.put('dos.txt', 'mine\r\n');
  await button(page, 'Check and land').click();
  await see(page.getByRole('main'), 'It has conflicts in dos.txt.');
  expect(
    await page
      .getByRole('main')
      .getByText(/failed\.|Gate failed/)
      .count(),
  ).toBe(0);
  world.git('checkout', 'dos.txt');
  await button(page, 'Land unchecked…').click();
  await button(page, 'Land unchecked').click();
  await see(page, 'It landed unchecked');
});

describe.skipIf(!needsSandbox())('in the sandbox', () => {
  test('reaching a host and running in the checkout ask in plain words, and a check shows its hint', async () => {
    const { page } = await openChat({
      config: {
        security: { sandbox: 'auto' },
        agent: { verifyMaxRounds: 1, verifyCommands: ['test ! -e a.txt || touch $ROOT/outside'] },
      },
      script: {
        lead: [
          sh('echo fetch', { hosts: ['registries'] }),
          sh('git status', { inCheckout: true }),
          write('a.txt', 'a'),
        ],
      },
    });
    await send(page, 'Go.');
    for (const [name, heading, why] of [
      ['reach-host', /use the network/, 'the package registries'],
      ['in-checkout', /in your checkout/, 'with no sandbox'],
    ]) {
      await see(region(page, heading), why);
      await inspect(page, name, why);
      await button(page, 'Deny…').click();
      await button(page, 'Deny').click();
    }
    await button(page, /a\.txt.*Held/).click();
    await inspect(page, 'hint', 'security.allowWrite');
  });
});

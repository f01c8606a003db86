import { expect } from 'vitest';
import { commitAsUser, obey, order, subjects } from '../support/branches.ts';
import { openGitHub } from '../support/forges/github/stand-in.ts';
import { FAILS, gate, NOTHING_BAD } from '../support/landing.ts';
import { after, write } from '../support/script.ts';
import { attachmentsKept, button, field, link, region, see, signIn, test } from './browser.ts';
import { inspect } from './inspect.ts';

test('a task goes from the home to a branch, back with comments, to a pull request and into the checkout', {
  timeout: 120_000,
}, async () => {
  let mayWork = false;
  const github = await openGitHub();
  const { world, page } = await signIn({
    config: {
      security: { allow: ['run_command'] },
      forges: github.config({ pollSeconds: 3600 }),
      ...gate(NOTHING_BAD),
    },
    script: {
      lead: (call) =>
        call.latest.includes('Say it louder.')
          ? write('hello.txt', 'HELLO\nworld\n')
          : after(() => mayWork, obey(call))(call),
      'job:describe': FAILS,
    },
  });
  await button(page, 'Open a project').click();
  await field(page, 'Folder').fill(world.project);
  await button(page, 'Open this folder').click();
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  await field(page, 'What to do').fill(order('Greet the world', "printf 'hello\\nworld\\n' > hello.txt"));
  await page
    .locator('input[type=file]')
    .setInputFiles({ name: 'tone.txt', mimeType: 'text/plain', buffer: Buffer.from('Be kind.') });
  await page.getByRole('radio', { name: 'New branch' }).check();
  await see(page, 'tone.txt');
  await attachmentsKept(page);
  await page.reload();
  await page.getByPlaceholder(/greet-the-world/).fill('a..b');
  await button(page, 'Start').click();
  await see(page, '"a..b" is not a valid branch name');
  await field(page, 'Branch name').fill('greet');
  await field(page, 'What to do').press('Control+Enter');
  await link(region(page, 'Running'), /Greet the world/).waitFor();
  mayWork = true;
  await link(region(page, 'Branches'), /Greet the world.*greet.*Gate passed/).waitFor();
  await inspect(page, 'home-branch', 'Gate passed');

  await link(region(page, 'Branches'), /Greet the world/).click();
  await button(page, 'Comment on line 1').focus();
  for (const key of ['ArrowDown', 'Enter']) await page.keyboard.press(key);
  await page.keyboard.type('Keep this.');
  for (const key of ['Escape', 'ArrowUp', 'Enter']) await page.keyboard.press(key);
  await page.keyboard.type('Say it louder.');
  await page.reload();
  await see(region(page, 'Diff of hello.txt'), 'Say it louder.');
  await inspect(page, 'branch-comments', '2 comments to send');
  await button(page, 'Send to lead').click();
  await see(page, /^HELLO/);
  expect(world.calls('lead')[0].text).toContain('Be kind.');
  expect(world.calls('lead')[2].latest).toMatch(/hello\.txt.*world.*Keep this\./s);
  await region(page, 'Your comments').waitFor({ state: 'detached' });

  const tip = world.git('rev-parse', '--short=7', 'greet').trim();
  await link(region(page, 'Commits'), new RegExp(tip)).click();
  await see(page, `Committed as ${tip}`);
  await button(page, 'Undo…').click();
  await see(page, 'A new commit on greet reverts');
  await button(page, 'Revert').click();
  commitAsUser(world, 'other.txt', 'other\n');
  await see(page, 'Undone');
  await link(page, 'greet').click();
  await button(page, 'Update from base 1 behind').click();
  await button(page, 'Update from base').waitFor();
  await button(page, 'Apply to checkout').click();
  await expect.poll(() => world.file('hello.txt'), { timeout: 20_000 }).toBe('hello\nworld\n');
  await link(page, 'Applied to your checkout').waitFor();

  await button(page, 'Open pull request…').click();
  await field(page, 'Title').fill('Say hello');
  await button(page, 'Open pull request').click();
  await see(page, 'no remote');
  github.adopt(world);
  await button(page, 'Open pull request').click();
  const pullRequest = region(page, 'Pull request');
  await link(pullRequest, 'Pull request #1').waitFor();
  expect(await github.pulls()).toMatchObject([{ title: 'Say hello', branch: 'greet' }]);
  world.git('branch', '--force', 'greet', world.git('commit-tree', '-p', 'greet', '-m', 'Mine', 'greet:').trim());
  await page.reload();
  await button(page, 'Push 1 commit').click();
  await pullRequest.getByText('It lacks 1 commit').waitFor({ state: 'detached' });
  await github.status('greet', 'unit tests', 'pending');
  await github.review('kim', 1, { verdict: 'approve' });
  await button(page, 'Check now').click();
  await see(page, 'CI running');
  await see(pullRequest, 'Approved');
  github.isDown = true;
  await button(page, 'Check now').click();
  await inspect(page, 'pull-request', 'Has a problem');
  github.isDown = false;
  await button(page, 'Forget…').click();
  await button(page, 'Forget').click();
  await see(page, 'No branches yet');

  await link(page, 'Changes').click();
  await link(page, /Landed$/)
    .first()
    .click();
  await button(page, 'Commit…').click();
  await field(page, 'Commit message').fill('Greet');
  await button(page, 'Commit').click();
  await see(page, /Committed as \w+ in your checkout/);
  expect([subjects(world, 'main')[0], world.git('status', '--short')]).toEqual(['Greet', '']);

  await link(page, 'Home').click();
  await page.getByRole('radio', { name: 'Pull request' }).check();
  await field(page, 'Pull request number').fill('#1');
  await button(page, 'Take up').click();
  await see(pullRequest, 'unit tests');
  await link(page, 'Home').click();
  await page.getByRole('radio', { name: 'Issue' }).check();
  await field(page, 'Issue number').fill(String(await github.openIssue('kim', 'Part', order('Say bye.', 'touch bye'))));
  await page.getByRole('checkbox', { name: 'Open a pull request when done' }).check();
  await field(page, 'Issue number').press('Control+Enter');
  await link(page, /^Needs you/)
    .first()
    .click();
  await see(page, 'publishes commits of main that you have not pushed: "Greet"');
  await button(page, 'Push').click();
  await link(page, 'Home').click();
  await link(region(page, 'Branches'), /Part.*#3.*Gate passed/).waitFor();
});

import { expect } from 'vitest';
import { commitAsUser, obey, order, subjects } from '../support/branches.ts';
import { FAILS, gate, NOTHING_BAD } from '../support/landing.ts';
import { after, write } from '../support/script.ts';
import { button, field, link, region, see, signIn, test } from './browser.ts';
import { inspect } from './inspect.ts';

test('a task goes from the home to a branch, back with comments, and into the checkout as a commit', async () => {
  let mayWork = false;
  const { world, page } = await signIn({
    config: { security: { allow: ['run_command'] }, ...gate(NOTHING_BAD) },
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
  await field(page, 'What to do').fill(order('Greet the world', "printf 'hello\\nworld\\n' > hello.txt"));
  await page.getByRole('radio', { name: 'New branch' }).check();
  await page.reload();
  await page.getByPlaceholder(/greet-the-world/).fill('a..b');
  await button(page, 'Start').click();
  await see(page, 'not a valid branch name');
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
  expect(world.calls('lead')[2].latest).toMatch(/hello\.txt.*world.*Keep this\./s);
  expect(await region(page, 'Your comments').count()).toBe(0);

  await button(page, 'Open pull request…').click();
  await field(page, 'Title').fill('Greet');
  await button(page, 'Open pull request').click();
  await see(page, /no remote/);
  await page.keyboard.press('Escape');

  await link(region(page, 'Commits'), /./).first().click();
  await see(page, `Committed as ${world.git('rev-parse', '--short=7', 'greet').trim()}`);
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
});

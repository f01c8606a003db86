import { expect } from 'vitest';
import { after, delegate, meeting, say, write } from '../support/script.ts';
import { WRITER } from '../support/world.ts';
import { button, field, link, openChat, region, see, send, signIn, test } from './browser.ts';

test("from the sign-in link to two writers' verified change in the checkout", async () => {
  const together = meeting(2);
  const { world, page } = await signIn({
    agents: { lead: { name: 'Ada' }, api: { name: 'Bo', ...WRITER }, ui: { name: 'Cy', ...WRITER } },
    config: { agent: { verifyCommands: [{ name: 'checks', command: 'echo', args: ['all', 'is', 'well'] }] } },
    script: {
      lead: [delegate('api', 'ui'), say('Both parts are **in**.')],
      api: [together(write('api.js', 'export const answer = 42;\n')), say('The API is written.')],
      ui: [together(write('ui.js', 'export const title = "Answer";\n'))],
    },
  });

  await button(page.getByRole('main'), /^Ada/).click();
  await field(page, 'Folder').fill(world.root);
  await button(page.getByRole('dialog'), /^project/).click();
  await button(page, 'Open this folder').click();
  await send(page, 'Build both parts.');
  await see(page, 'Both parts are in.');

  expect([world.file('api.js'), world.file('ui.js')]).toEqual([
    'export const answer = 42;\n',
    'export const title = "Answer";\n',
  ]);
  const change = region(page, /^Change/).filter({ hasText: 'Bo' });
  await button(change, /Gate passed.*Landed/).click();
  await see(change, 'export const answer = 42;');
  await button(change, /^checks/).click();
  await see(change, 'all is well');

  await link(page, 'Open Bo').click();
  await see(page.getByRole('log'), 'The API is written.');

  await link(page, 'Changes').click();
  await link(page, /Cy · ui\.js/).click();
  await button(page, 'Undo…').click();
  await button(page, 'Undo').click();
  await see(page.getByRole('main'), 'Undone');
  expect([world.file('api.js'), world.file('ui.js')]).toEqual(['export const answer = 42;\n', undefined]);
});

test('under review, green work lands only on a click, and a hidden tab announces it', async () => {
  let isHidden = false;
  const { world, page } = await openChat({
    agents: { api: WRITER, ui: WRITER },
    config: { agent: { landing: 'review' } },
    script: { lead: [delegate('api', 'ui')], api: [after(() => isHidden, write('api.js', 'reviewed\n'))] },
  });

  await page.evaluate(() => {
    window.Notification = Object.assign(
      class {
        constructor(title) {
          window.announced = title;
        }
      },
      { permission: 'granted', requestPermission: async () => 'granted' },
    );
  });
  await send(page, 'Go.');
  await link(page, 'Needs you').click();
  await page.getByRole('switch', { name: 'Notify me' }).click();
  isHidden = await page.evaluate(() => {
    Object.defineProperties(document, { hidden: { value: true }, hasFocus: { value: () => false } });
    return document.dispatchEvent(new Event('visibilitychange'));
  });

  await link(page, 'Review the diff').click();
  await see(page, 'reviewed');
  expect([await page.title(), await page.evaluate('announced'), world.file('api.js')]).toEqual([
    '(1) Cadre',
    'Cadre needs you',
    undefined,
  ]);
  await button(page, 'Land').click();
  await link(page, 'Needs you').waitFor();
  await expect.poll(() => world.file('api.js'), { timeout: 20_000 }).toBe('reviewed\n');
});

test('held work waits under Needs you, and lands once it is retried with a comment', async () => {
  const { world, page } = await openChat({
    agents: { api: WRITER, ui: WRITER },
    config: { agent: { verifyMaxRounds: 1, verifyCommands: ['! grep -s broken api.js'] } },
    script: {
      lead: [delegate('api', 'ui'), say('One part is held.')],
      api: ({ step, latest }) => {
        if (step === 0) return write('api.js', 'broken\n');
        return latest.includes('Write sound instead') ? write('api.js', 'sound\n') : undefined;
      },
    },
  });
  await send(page, 'Go.');
  await see(page, 'One part is held.');

  await link(page, 'Needs you 1').click();
  await button(page, /Held/).click();
  await see(page, 'refs/cadre/held/');
  await button(page, 'Retry…').click();
  await field(page, 'Comment').fill('Write sound instead.');
  await button(page, 'Retry').click();

  await see(page, 'Nothing needs you');
  await expect.poll(() => world.file('api.js'), { timeout: 20_000 }).toBe('sound\n');
});

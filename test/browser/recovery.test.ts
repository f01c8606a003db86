import { expect } from 'vitest';
import { FAILS } from '../support/landing.ts';
import { delegate, hang, type Script, say } from '../support/script.ts';
import { READER } from '../support/world.ts';
import { button, field, link, openChat, see, send, test } from './browser.ts';
import { inspect } from './inspect.ts';

test('one click tries a refused request again', async () => {
  const script: Script = { lead: [FAILS] };
  const { world, page } = await openChat({ script });
  await send(page, 'Count the quinces.');
  await inspect(page, 'try-again', 'Try again');
  script.lead = [say('Counted.')];
  await button(page, 'Try again').press('Enter');
  await see(page, 'Counted.');
  await button(page, 'Try again').waitFor({ state: 'detached' });
  await page.locator('main :focus-visible').waitFor();
  expect(
    world
      .calls('lead')
      .at(-1)
      ?.text.match(/quinces/g),
  ).toHaveLength(1);
});

test('a failure is tried again after a later message, and the sidebar marks it and the wait', async () => {
  const script: Script = { lead: { status: 400, error: { message: 'Out of order' } } };
  const { page } = await openChat({ script });
  const mark = (name) => page.getByRole('navigation', { name: 'Cadre' }).getByRole('img', { name });
  await send(page, 'First.');
  await mark('Failed').waitFor();
  expect(await page.getByRole('log').getByRole('alert').innerText()).toMatch(/"claude".*Out of order(?!.*providers\.)/);

  script.lead = say('The second is answered.');
  await send(page, 'Second.');
  await see(page, 'The second is answered.');
  script.lead = { status: 429, headers: { 'retry-after': '50' }, error: { message: 'Slow down' } };
  await button(page, 'Try again').click();
  await mark('Waiting').waitFor();
  await page.reload();
  await see(page, /claude.* until \d+:\d\d:\d\d/);

  script.lead = say('The first is answered.');
  await field(page, 'Model').getByText('local/tiny').waitFor({ state: 'attached' });
  await field(page, 'Model').press('End');
  await page.keyboard.press('ArrowUp');
  await see(page, 'The first is answered.');
  await see(page, /^medium$/);
  await button(page, 'Try again').waitFor({ state: 'detached' });
});

test('a specialist’s failure, its work and its Stop show in its lead’s chat', async () => {
  const script: Script = { lead: [delegate('bo'), say('Bo could not.')], bo: FAILS };
  const { page } = await openChat({ agents: { lead: { name: 'Ada' }, bo: { name: 'Bo', ...READER } }, script });
  await send(page, 'Go.');
  await button(page, 'Try again').waitFor();
  await see(page, 'Bo could not.');

  script.bo = hang;
  await link(page, 'Open Bo').click();
  await see(page.getByRole('log'), 'Brief');
  await send(page, 'Once more.');
  await inspect(page, 'specialist-stop', 'Stop applies only to Bo, not to Ada.');
  await link(page, 'Lead').click();
  await see(page, 'Bo is still at work');
  await page.getByRole('navigation', { name: 'Cadre' }).getByRole('img', { name: 'Working' }).waitFor();
  await see(page, 'Stop includes Bo.');
  await button(page, 'Stop').click();
  await button(page, 'Stop').waitFor({ state: 'detached' });
});

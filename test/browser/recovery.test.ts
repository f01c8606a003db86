import { expect } from 'vitest';
import { FAILS } from '../support/landing.ts';
import { type Script, say, sh } from '../support/script.ts';
import { button, link, openChat, see, send, test } from './browser.ts';
import { inspect } from './inspect.ts';

test('one click tries a refused request again, and a huge change is shown in part', async () => {
  const script: Script = { lead: [FAILS] };
  const { world, page } = await openChat({ config: { security: { allow: ['run_command'] } }, script });
  await send(page, 'Count the quinces.');
  await inspect(page, 'try-again', 'Try again');
  script.lead = [sh('echo small > a.txt; seq 600000 > big.txt'), say('Counted.')];
  await button(page, 'Try again').click();
  await see(page, 'Counted.');
  expect(await button(page, 'Try again').count()).toBe(0);
  await link(page, 'Changes').click();
  await link(page, /quinces.*Landed/).click();
  await inspect(page, 'cut-diff', 'The diff is cut here');
  await button(page, 'Undo…').waitFor();
  expect(
    world
      .calls('lead')
      .at(-1)
      ?.text.match(/quinces/g),
  ).toHaveLength(1);
});

import { expect } from 'vitest';
import { DONE, gate, NOTHING_BAD } from '../support/landing.ts';
import { after, eventually, sayJson, use, write } from '../support/script.ts';
import { READER } from '../support/world.ts';
import { button, field, link, messageBox, openChat, region, see, send, test } from './browser.ts';
import { inspect } from './inspect.ts';

test('attempts started from the home stand side by side, live, and an alternative is swapped in', async () => {
  let mayEnd = false;
  const { world, server, page } = await openChat({
    config: gate(NOTHING_BAD, { verifyMaxRounds: 1 }),
    script: {
      lead: [
        ({ model }) => write('a.txt', model === 'tiny' ? 'bad' : `<b>by ${model}</b>`),
        ({ model }) => eventually(() => mayEnd || model !== 'tiny').then(() => DONE),
      ],
      'job:judge': ({ text }) =>
        sayJson({
          winner: text.indexOf('by large') < text.indexOf('by medium') ? 1 : 2,
          reason: 'It is the clearest.',
        }),
    },
  });
  await messageBox(page).waitFor();
  await page.goto(server.url);
  await button(page, 'Attempts').press('Enter');
  for (const name of ['claude/large', 'gpt/medium', 'local/tiny'])
    await page.getByRole('menuitemcheckbox', { name }).press('Enter');
  await page.keyboard.press('Escape');
  await page.reload();
  await button(page, '3 attempts').waitFor();
  await field(page, 'What to do').fill('Write it.');
  if (process.env.CADRE_SCREENSHOTS) await inspect(page, 'attempts-home', '3 attempts');
  await field(page, 'What to do').press('Enter');

  const attempt = (place: number) => region(page, 'Attempts').getByRole('listitem', { name: `Attempt ${place}` });
  for (const text of ['Waiting for its rivals', 'Gate passed', '<b>by medium</b>', /\d m?s · <?\$0/])
    await see(attempt(2), text);
  await see(page.getByRole('navigation', { name: 'Who is working' }), 'Attempt 3 · local/tiny');
  mayEnd = true;
  await see(attempt(3), 'Gate failed');
  await see(attempt(1), 'Landed');
  await button(attempt(2), 'Swap in').waitFor();
  await inspect(page, 'attempts', 'Attempt 1 is chosen. It is the clearest.');
  await button(attempt(2), 'Swap in').press('Enter');
  await see(page, 'Attempt 2 is chosen. You chose it.');
  expect(world.file('a.txt')).toBe('<b>by medium</b>');

  await page.goto(`${server.url}/settings/usage`);
  await page.getByRole('row', { name: 'gpt/medium 1 1 (100%) 1 (100%)' }).waitFor();
  if (process.env.CADRE_SCREENSHOTS) await inspect(page, 'attempts-usage', 'Attempts by model');
});

test('reviewers are switched on in the settings, and their findings stand on the lines of the diff', async () => {
  let mayJudge = false;
  const findings = [{ path: 'a.txt', line: 2, text: 'It <i>overflows</i>.' }, { text: 'A test is missing.' }];
  const { world, server, page, id } = await openChat({
    agents: { critic: READER, reviewer: READER },
    config: gate('true', { verifyMaxRounds: 1 }),
    files: { '.cadre/config.yaml': '# My own words.\nagent:\n  landing: auto\n' },
    script: {
      lead: [write('a.txt', 'one\ntwo\nthree\n')],
      critic: [after(() => mayJudge, use('submit_review', { approve: false, findings }))],
      reviewer: [use('submit_review', { approve: true })],
    },
  });
  await messageBox(page).waitFor();
  await page.goto(`${server.url}/settings/project`);
  await page.getByRole('switch', { name: 'Have agents review work' }).press('Space');
  await page.getByRole('checkbox', { name: /^critic/ }).press('Space');
  await eventually(() => /^# My own words.*reviewer.*critic/s.test(world.file('.cadre/config.yaml') ?? ''));
  if (process.env.CADRE_SCREENSHOTS) await inspect(page, 'reviewers-settings', 'Does critic work');

  await page.goto(`${server.url}/c/${id}`);
  await send(page, 'Count.');
  await see(region(page, /^Change/), 'With its reviewers');
  await link(page.getByRole('navigation', { name: 'Who is working' }), /^Approved reviewer Review: Count/).waitFor();
  mayJudge = true;
  await link(page, 'Review').press('Enter');
  await see(region(page, 'Reviews'), 'A test is missing.');
  await see(region(page, 'Diff of a.txt'), 'overflows');
  expect(await region(page, 'Diff of a.txt').innerText()).toMatch(/two\s+critic\s+It <i>overflows<\/i>\.\s.*three/s);
  await inspect(page, 'findings', 'critic asked for changes');
});

import { join } from 'node:path';
import { expect } from 'vitest';
import { openPhone } from '../support/phone.ts';
import { say, write } from '../support/script.ts';
import { button, field, link, openChat, region, see, test } from './browser.ts';
import { inspect } from './inspect.ts';

test('by keyboard, notices are set up and tested, and an automation is made, run, paused, edited and removed', async () => {
  const phone = await openPhone();
  const { world, server, page } = await openChat({
    script: { lead: [({ text }) => (text.includes('<b>Tidy</b>') ? say('Nothing to do.') : write('a.txt', 'a'))] },
  });
  const path = join(world.home, 'config.yaml');
  world.put(path, `# My own words.\n${world.file(path)}`);
  const press = (name: string, scope = page) => button(scope, name).press('Enter');
  const dialog = page.getByRole('dialog');
  const save = async () => {
    await press('Save');
    await dialog.waitFor({ state: 'detached' });
  };

  await page.goto(`${server.url}/settings/notices`);
  for (const [kind, path] of [
    ['Slack', 'fails'],
    ['Webhook', 'works'],
  ]) {
    await press('Add a service');
    await field(page, 'Kind').selectOption(kind);
    await field(page, 'Address').fill(phone.service(path).url);
    await save();
  }
  await field(page, 'Where your phone reaches Cadre').fill('https://cadre.example/');
  await press('Save the address');
  await see(page, 'Saved.');
  for (const name of [/^Slack/, /^Webhook/]) await press('Test', page.getByRole('listitem', { name }));
  await see(page, 'refused the notice (403)');
  await inspect(page, 'notices', 'The notice was accepted');
  expect(phone.notices).toMatchObject([{ url: 'https://cadre.example/' }]);
  expect(JSON.stringify(await server.api('GET /notices'))).not.toContain('secret-part');
  await button(page, /^Remove Slack/).press('Enter');
  await press('Remove', dialog);

  await link(page, 'Automations').press('Enter');
  const template = button(page, /^Update dependencies/);
  await template.press('Enter');
  await field(page, 'Project').fill(world.project);
  await field(page, 'Schedule').fill('0 3 31 2 *');
  await see(dialog, 'names a day that never comes');
  await press('Save');
  await see(page, /config\.yaml:\d+: automations\.dependencies\.schedule/);
  await field(page, 'Schedule').fill('0 3 29 2 *');
  await field(page, 'Time zone').fill('Europe/Berlin');
  await field(page, 'Colleague').selectOption('lead');
  await page.getByRole('checkbox').press('Space');
  await page.reload();
  await template.press('Enter');
  await see(dialog, /At 03:00, on day 29 .* \(Europe\/Berlin\)\. Next: Feb 29/);
  if (process.env.CADRE_SCREENSHOTS) await inspect(page, 'new-automation', 'Base branch');
  await save();

  const card = region(page, 'dependencies');
  await see(card, 'Next run: Feb 29');
  await press('Run now');
  await see(card, /^Done · .*\$0\.\d\d/);
  await page.getByRole('switch').press('Space');
  await see(card, 'Paused');
  await press('Edit dependencies');
  await field(page, 'What to do').fill('<b>Tidy</b> up.');
  await save();
  await press('Run now');
  await see(card, 'No changes');
  await press('Show earlier runs');
  await see(card, '<b>Tidy</b> up.');
  await inspect(page, 'automations', /^cadre\/dependencies-/);
  expect(world.file(path)).toMatch(/^# My own words\..*dependencies:.*enabled: false/s);
  await phone.shows('dependencies is done');

  await press('Remove dependencies');
  await press('Remove', dialog);
  await card.waitFor({ state: 'detached' });
  expect(world.file(path)).not.toMatch(/dependencies|fails/);
});

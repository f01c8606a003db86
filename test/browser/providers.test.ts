import { join } from 'node:path';
import { startModelServer } from '@cadre/testkit';
import { expect, onTestFinished } from 'vitest';
import { eventually, hang, say } from '../support/script.ts';
import { KEY } from '../support/world.ts';
import { button, field, link, region, see, signIn, test } from './browser.ts';
import { inspect } from './inspect.ts';

const failing = (status, message, headers = {}) => ({ status, error: { message }, headers });

/** What each provider does until it is mended. */
const TROUBLES = {
  mute: hang,
  stalling: { text: 'One two three four five six', cut: 'stall' },
  cutting: { text: 'One two three four five six', cut: 'close' },
  broken: failing(500, 'Out of order', { 'retry-after-ms': '1' }),
  limited: failing(429, 'Slow down', { 'retry-after': '500' }),
  locked: failing(401, 'Wrong key'),
};

// One test, so that the twenty seconds for which a silent provider goes unnamed are spent on the other cases.
test('providers that refuse, fail and hang are named, stall nothing else, and can be mended', async () => {
  const mended = new Set<string>();
  const answer = ({ provider, model, headers }) =>
    (!mended.has(provider) && !headers.authorization?.includes(KEY) && TROUBLES[provider]) ||
    say(`Here is ${provider}/${model}.`);
  const { world, server, page } = await signIn({ script: { lead: answer, 'job:test': answer } });
  const offered = [{ id: 'fig' }];
  const lister = await startModelServer(() => say('OK'), {
    '/models': ({ provider }) => (provider === 'slow' ? new Promise(() => {}) : { data: offered }),
  });
  onTestFinished(() => lister.close());
  const addressOf = (id, { url } = world.model) => `${url}/${id}/v1`;
  const add = (id, body) => server.api('PUT /providers/:id', { id, body: { type: 'openai-compatible', ...body } });
  const chats = {};
  for (const id of Object.keys(TROUBLES)) {
    await add(id, { baseUrl: addressOf(id), models: [{ id: 'm' }] });
    chats[id] = await server.begin('Hello.', { model: `${id}/m` });
  }
  const open = (id) => page.goto(`${server.url}/c/${chats[id]}`);
  const edit = async (name, label, value, scope = page) => {
    await button(scope, name).click();
    await field(page, label).fill(value);
    await button(page, 'Save').click();
    await page.getByRole('dialog').waitFor({ state: 'detached' });
  };

  await open('locked');
  await see(page, /"locked".*Wrong key\. Set a valid API key in its settings\./);
  await link(page, 'Open providers').click();
  await edit('Edit locked', 'API key', KEY);
  await see(page, 'locked/m answered.');
  await page.goBack();
  await button(page, 'Try again').click();
  await see(page, 'Here is locked/m.');

  chats.other = await server.begin('Me too.', { model: 'limited/m' });
  for (const id of ['limited', 'other']) {
    await open(id);
    await see(page, /"limited".*429 Slow down.*until/);
  }

  for (const id of ['slow', 'orchard']) await add(id, { baseUrl: addressOf(id, lister) });
  await page.goto(server.url);
  await see(page, /Provider "slow".* not list/);
  await link(page, 'Open providers').first().click();
  await button(region(page, 'mute'), 'Test').click();
  const tested = await eventually(() => world.calls('job:test').find(({ provider }) => provider === 'mute'));
  await button(page, 'Cancel test').click();
  await eventually(() => tested.abandoned);

  const orchard = region(page, 'orchard');
  await button(orchard, '1 model').click();
  offered.push({ id: 'quince' });
  for (const checked of [true, false]) await orchard.getByRole('switch', { name: 'Enable fig', checked }).click();
  await orchard.getByRole('switch', { name: 'Enable quince' }).waitFor();
  await button(orchard, 'Add a model').click();
  await field(page, 'Model id').fill('paer');
  await page.keyboard.press('Escape');
  await edit('Add a model', 'Context window', '8000', orchard);
  await server.api('PUT /routing', { body: { tiers: { complex: 'orchard/paer' } } });
  await edit('Edit paer', 'Model id', 'pear');
  await button(orchard, 'Edit pear').scrollIntoViewIfNeeded();
  await inspect(page, 'provider-models', '8k context');
  const config = () => world.file(join(world.home, 'config.yaml'));
  expect(config()).toMatch(/id: pear\s+contextWindow: 8000.*complex: orchard\/pear/s);
  await button(orchard, 'Remove pear').click();
  await button(page, 'Remove').click();
  await button(orchard, '2 models').waitFor();
  expect(config()).not.toContain('pear');
  await see(region(page, 'slow'), 'did not list its models in time');

  for (const [id, why] of [
    ['broken', /"broken".*500 Out of order\. Try again/],
    ['cutting', /"cutting".*stream ended.*Try again/],
  ]) {
    await open(id);
    await see(page, why);
    mended.add(id);
    await button(page, 'Try again').click();
    await see(page, `Here is ${id}/m.`);
  }

  await open('stalling');
  await see(page, /"stalling" is not answering.*until/);
  await field(page, 'Model').selectOption('gpt/medium');
  await see(page, 'Here is gpt/medium.');
  await open('mute');
  await see(page, /"mute" is not answering.*until/);
  await link(page, 'Open providers').click();
  await edit('Edit mute', 'Address', addressOf('local'));
  await page.goBack();
  await see(page, 'Here is local/m.');
}, 120_000);

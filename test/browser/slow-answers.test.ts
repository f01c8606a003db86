import type { Page, Route } from 'playwright-core';
import { expect } from 'vitest';
import { say } from '../support/script.ts';
import {
  attachmentsKept,
  button,
  chooseInMenu,
  field,
  link,
  messageBox,
  openChat,
  region,
  see,
  send,
  signIn,
  test,
} from './browser.ts';

/** Holds back the first such request. `arrival` gives it to the test, to be let through or refused. */
async function hold(page: Page, method: string, address: string) {
  let hand: ((route: Route) => void) | undefined;
  const arrival = new Promise<Route>((resolve) => {
    hand = resolve;
  });
  await page.route(`**/api/v1${address}`, (route) => {
    if (!hand || route.request().method() !== method) return route.fallback();
    hand(route);
    hand = undefined;
  });
  return { arrival };
}

function refuse(route: Route) {
  return route.fulfill({ status: 400, json: { error: { code: 'invalid-input', message: 'Not now.' } } });
}

/** The last part of the address of each POST from now on. */
function recordPosts(page: Page) {
  const posts: string[] = [];
  page.on('request', (request) => request.method() === 'POST' && posts.push(request.url().split('/').at(-1)));
  return posts;
}

function draftIn(page: Page) {
  return expect.poll(() => messageBox(page).inputValue(), { timeout: 20_000 });
}

test('a template that is switched on and off at once is hired once, and ends up off', async () => {
  const { server, page } = await signIn();
  await page.goto(`${server.url}/setup?step=team`);
  const { arrival } = await hold(page, 'PUT', '/agents/reviewer');
  const reviewer = page.getByRole('switch', { name: 'Reviewer', exact: true });
  await reviewer.click();
  const hiring = await arrival;
  await reviewer.click();

  const switchedOff = page.waitForResponse((response) => response.request().postDataJSON()?.enabled === false);
  await hiring.continue();

  expect((await switchedOff).status()).toBe(200);
  const { agents } = await server.api('GET /agents');
  expect(agents.find(({ id }) => id === 'reviewer')).toMatchObject({ enabled: false });
});

test('a message that waits behind a choice outlives a reload, and leaves the draft once it is stored', async () => {
  const { page, id } = await openChat({ script: { lead: say('Seen.') } });
  const { arrival } = await hold(page, 'PATCH', `/conversations/${id}`);
  await field(page, 'Effort').selectOption('max');
  await arrival;
  await page.locator('[type=file]').setInputFiles({ name: 'a.txt', mimeType: 'text/plain', buffer: Buffer.from('A') });
  await button(page, 'Remove a.txt').waitFor();
  await send(page, 'One.');
  await draftIn(page).toBe('');
  await messageBox(page).fill('Two.');
  await attachmentsKept(page);

  await page.reload();
  await button(page, 'Remove a.txt').waitFor();
  await draftIn(page).toBe('One.\nTwo.');

  await messageBox(page).press('Enter');
  await page.waitForFunction((key) => localStorage.getItem(key) === null, `draft ${id}`);
  await see(page, 'Seen.');
});

test('Stop does not overtake a message', async () => {
  const { page, id } = await openChat({ script: { lead: { text: 'On and on, '.repeat(2000), paceMs: 50 } } });
  await send(page, 'Think hard.');
  await see(page, 'On and on');
  const { arrival } = await hold(page, 'PATCH', `/conversations/${id}`);
  await field(page, 'Effort').selectOption('max');
  const choice = await arrival;
  const posts = recordPosts(page);
  await send(page, 'And quickly.');
  await button(page, 'Stop').click();

  await choice.continue();

  await see(page, 'Stopped');
  expect(posts).toEqual(['messages', 'interrupt']);
});

test('when a mode is not saved, the messages behind it return in their order, with their terms', async () => {
  const { server, page, id } = await openChat({ script: { lead: [say('Hello.'), say('Seen.')] } });
  await server.send(id, 'Good morning.');
  await see(page, 'Hello.');
  await server.settled(id);
  const { arrival } = await hold(page, 'PATCH', `/conversations/${id}`);
  const posts = recordPosts(page);
  await chooseInMenu(page, 'Auto mode', 'Solo');
  await send(page, 'One.');
  await draftIn(page).toBe('');
  await chooseInMenu(page, 'Attempts', '2 times');
  await send(page, 'Two.');
  await button(page, 'Attempts').waitFor();

  await refuse(await arrival);

  await draftIn(page).toBe('One.\nTwo.');
  await see(page, 'Your message was not sent');
  await button(page, '2 attempts').waitFor();
  expect(posts).toEqual([]);

  await chooseInMenu(page, '2 attempts', 'Once');
  await messageBox(page).press('Enter');
  await see(page, 'Seen.');
});

test('a message that is refused leaves the terms of the next one alone', async () => {
  const { page, id } = await openChat();
  const { arrival } = await hold(page, 'POST', `/conversations/${id}/messages`);
  await chooseInMenu(page, 'Auto mode', 'Skip the gate');
  await send(page, 'One.');
  const message = await arrival;
  await messageBox(page).fill('Two.');
  await chooseInMenu(page, 'Attempts', '3 times');

  await refuse(message);

  await draftIn(page).toBe('One.\nTwo.');
  await button(page, '3 attempts').waitFor();
  await button(page, 'Auto mode').waitFor();
});

test('an edit that is made while a form is saved stays', async () => {
  const { server, page } = await signIn();
  await page.goto(`${server.url}/settings/notices`);
  const saving = await hold(page, 'PUT', '/notices/link');
  const address = field(page, 'Where your phone reaches Cadre');
  await address.fill('https://one.example');
  await button(page, 'Save the address').click();
  const save = await saving.arrival;
  await address.fill('https://two.example');
  await save.continue();
  await see(page, 'Saved.');
  expect(await address.inputValue()).toBe('https://two.example');
});

test('a task that starts late does not lead away a user who has moved on', async () => {
  const { server, page } = await openChat({ script: { lead: say('Seen.') } });
  await page.waitForFunction(() => localStorage.getItem('project'));
  await page.goto(server.url);
  const { arrival } = await hold(page, 'POST', '/conversations');
  await field(page, 'What to do').fill('Look around.');
  await button(page, 'Start').click();
  const start = await arrival;
  await link(page, 'Settings').click();
  await button(page, 'New agent').waitFor();

  await start.continue();

  await see(page, 'Started.');
  expect(page.url()).toBe(`${server.url}/settings/agents`);
});

test('a late answer neither closes nor empties a dialog that was opened again', async () => {
  const { server, page } = await openChat();
  await page.waitForFunction(() => localStorage.getItem('project'));
  await page.goto(`${server.url}/board`);
  const { arrival } = await hold(page, 'POST', '/tasks');
  await button(page, 'New card').click();
  await field(page, 'Title').fill('Apples');
  await button(page, 'Create').click();
  const creation = await arrival;
  await button(page, 'Close').click();
  await button(page, 'New card').click();
  await field(page, 'Title').fill('Pears');

  await creation.continue();

  await see(page, 'Apples');
  expect(await field(page, 'Title').inputValue()).toBe('Pears');
  await button(page, 'Create').click();
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  await button(page, 'New card').click();
  expect(await field(page, 'Title').inputValue()).toBe('');
});

test('a first message that is refused on its new branch waits there, with its terms', async () => {
  const { world, server, page } = await signIn();
  const { id } = await server.api('POST /conversations', { body: { agentId: 'lead', cwd: world.project } });
  await page.goto(`${server.url}/c/${id}`);
  const { arrival } = await hold(page, 'POST', '/conversations/*/messages');
  await page.getByText('New branch').click();
  await field(page, 'Branch name').fill('pears');
  await chooseInMenu(page, 'Attempts', '2 times');
  await send(page, 'Pick pears.');
  const message = await arrival;
  await link(region(page, 'Branch'), 'pears').waitFor();

  await refuse(message);

  await draftIn(page).toBe('Pick pears.');
  await button(page, '2 attempts').waitFor();
});

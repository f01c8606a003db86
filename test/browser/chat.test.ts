import { expect } from 'vitest';
import { eventually, inOneReply, say, sh, use, write } from '../support/script.ts';
import { WRITER } from '../support/world.ts';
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
import { inspect } from './inspect.ts';

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';

test("a specialist's approvals show in the root chat, survive a reload and resolve separately", async () => {
  const ask = (agentId) => use('run_specialist', { agentId, task: 'Look around.' });
  const { world, page } = await openChat({
    agents: { one: WRITER, two: WRITER, three: WRITER },
    script: {
      lead: [inOneReply(ask('one'), ask('two'), ask('three')), say('All have answered.')],
      one: [sh('echo first')],
      two: [sh('echo second')],
      three: [sh('echo third')],
    },
  });
  await send(page, 'Go.');
  await link(page, 'Needs you 3').waitFor();
  await page.reload();

  await button(region(page, 'one asks'), 'Allow once').click();
  await button(region(page, 'two asks'), 'Always for this project').click();
  await button(region(page, 'three asks'), 'Deny…').click();
  await field(page, 'Reason').fill('Not today.');
  await button(page, 'Deny').click();
  await see(page, 'All have answered.');

  const told = ['one', 'two', 'three'].map((who) => world.calls(who)[1].latest);
  expect(told).toEqual(['first', 'second', 'Not today.'].map((text) => expect.stringContaining(text)));
  await link(page, 'Settings').click();
  await link(page, 'Project').click();
  await button(page, /^Stop allowing run_command\(echo/).click();
  await region(page, 'Always allowed').waitFor({ state: 'detached' });
});

test('Stop ends a run and keeps its text, a message written meanwhile is shown as unread, and the chat goes on', async () => {
  const halfway = { text: `To begin with, ${'and so on, '.repeat(2000)}`, paceMs: 50 };
  const { world, page } = await openChat({
    script: { lead: ({ text }) => (text.includes('Again') ? say('Here I am.') : halfway) },
  });
  await send(page, 'Think hard.');
  await see(page, 'To begin with');
  await send(page, 'And quickly.');
  await see(page, 'Not read yet');

  await button(page, 'Stop').click();
  await see(page, 'Stopped');
  await eventually(() => world.calls('lead')[0].abandoned);
  await page.reload();
  await see(page, 'To begin with');

  await send(page, 'Again.');
  await see(page, 'Here I am.');
  expect(await page.getByRole('article', { name: 'You' }).allInnerTexts()).toEqual([
    'Think hard.',
    'And quickly.',
    'Again.',
  ]);
});

test('a reload in mid-stream misses and repeats nothing, and keeps the draft', async () => {
  const text = Array.from({ length: 300 }, (_, index) => `w${index}`).join(' ');
  const { page } = await openChat({ script: { lead: { text, paceMs: 15 } } });
  await send(page, 'Count.');
  await see(page, 'w5 ');
  await messageBox(page).fill('Not sent yet');

  await page.reload();
  const streaming = page.locator('[aria-busy] .prose');
  const first = await streaming.innerText();
  const later = await eventually(() => streaming.innerText().then((now) => now.length > first.length && now));

  expect(text.startsWith(later)).toBe(true);
  await see(page, 'large ·');
  expect(await page.locator('.prose').allInnerTexts()).toEqual([text]);
  expect(await messageBox(page).inputValue()).toBe('Not sent yet');
});

test('while the server is away a message is kept, and what happened meanwhile appears once', async () => {
  const { world, server, page } = await openChat({ script: { lead: [say('First answer.'), say('Second answer.')] } });
  await send(page, 'One.');
  await see(page, 'large ·');

  await server.kill();
  await see(page, 'Reconnecting');
  await send(page, 'Into the void.');
  await see(page, 'Cadre does not answer');
  await world.run('Two.');
  await world.serve('--port', new URL(server.url).port);

  await see(page, 'Second answer.');
  expect(await page.locator('.prose').allInnerTexts()).toEqual(['First answer.', 'Second answer.']);
  expect(await messageBox(page).inputValue()).toBe('Into the void.');
});

test('the controls, a mentioned file and images reach the model, and the reply says what it ran on', async () => {
  const { world, server, page, id } = await openChat({
    files: { 'src/invoice.ts': '' },
    script: { lead: say('Seen.') },
  });
  await field(page, 'Model').selectOption('gpt/medium');
  await field(page, 'Effort').selectOption('max');
  await chooseInMenu(page, 'Auto mode', 'Solo');
  const lastSave = page.waitForResponse((response) => response.request().postData() === '{"delegate":true}');
  await chooseInMenu(page, 'Solo mode', 'Delegate Only');
  await lastSave;
  await button(page, 'Solo mode · Delegate').waitFor();
  await messageBox(page).evaluate((box, pixel) => {
    const clipboardData = new DataTransfer();
    const bytes = Uint8Array.from(atob(pixel), (letter) => letter.charCodeAt(0));
    clipboardData.items.add(new File([bytes], 'pasted.png', { type: 'image/png' }));
    box.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true }));
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File(['Dropped words.'], 'dropped.txt', { type: 'text/plain' }));
    document.querySelector('[role=log]').dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }));
  }, PIXEL);
  await button(page, 'Remove pasted.png').waitFor();
  await page
    .locator('[type=file]')
    .setInputFiles({ name: 'shot.png', mimeType: 'image/png', buffer: Buffer.from(PIXEL, 'base64') });
  await button(page, 'Remove shot.png').waitFor();
  await attachmentsKept(page);
  await page.reload();
  await button(page, 'Remove dropped.txt').waitFor();
  await messageBox(page).pressSequentially('Read @invo');
  await page.getByRole('option', { name: '@src/invoice.ts' }).waitFor();
  await page.keyboard.press('Enter');
  await page.keyboard.press('Enter');

  await see(page, 'gpt/medium · high effort (max requested)');
  const [call] = world.calls('lead');
  expect(call.text).toContain('Read @src/invoice.ts');
  expect(call.text).toContain('Dropped words.');
  expect(JSON.stringify(call.body).split(PIXEL)).toHaveLength(3);
  expect(call.toolNames).toContain('read_file');
  expect(call.toolNames).not.toContain('write_file');
  await page.getByRole('log').getByAltText('shot.png').waitFor();

  world.put('.cadre/commands/git/ship.md', '---\nargument-hint: [version]\n---\nShip $1 by boat.');
  await messageBox(page).pressSequentially('/shi');
  await page.getByRole('option', { name: '/git:ship [version] · Ship $1 by boat.' }).waitFor();
  await page.keyboard.type('\n4.2\n');
  await page.getByRole('log').getByText('/git:ship 4.2').waitFor();
  await expect.poll(() => world.calls('lead').at(-1).text).toContain('Ship 4.2 by boat.');
  await server.settled(id);

  await send(page, '/clear');
  await see(page, 'Started afresh');
});

test('earlier messages load above without moving what is being read, a search opens at one, and the list goes on', async () => {
  const { world, server, page, id } = await openChat({ script: { lead: ({ step }) => say(`Answer ${step}.`) } });
  for (let turn = 0; turn < 30; turn += 1)
    await server.send(id, turn === 3 ? 'The migration.' : 'Next.').then(() => server.settled(id));
  await page.reload();
  const oldest = page.getByText('Answer 10.');
  await oldest.hover();
  await page.mouse.wheel(0, -1000);
  await eventually(() => page.getByRole('log').evaluate((log) => log.scrollTop === 0));
  const before = await oldest.boundingBox();

  await button(page, 'Show earlier messages').click();

  await see(page, 'Answer 0.');
  await expect.poll(async () => Math.abs((await oldest.boundingBox()).y - before.y)).toBeLessThan(2);
  expect(await page.locator('.prose').allInnerTexts()).toEqual(
    Array.from({ length: 30 }, (_, turn) => `Answer ${turn}.`),
  );

  const start = (title) => server.api('POST /conversations', { body: { agentId: 'lead', cwd: world.project, title } });
  await start('The oldest');
  await Promise.all(Array.from({ length: 50 }, () => start('Another')));
  await page.goto(server.url);
  await button(page, 'Show older ones').click();
  await link(page, 'The oldest').waitFor();

  await page.keyboard.press('Control+k');
  await page
    .getByRole('option', { name: /^Another/ })
    .first()
    .waitFor();
  await page.keyboard.type('migratio\n');
  const found = page.getByRole('log').locator('[aria-current]', { hasText: 'The migration.' });
  await see(found, 'The migration.');
  await see(page, 'Answer 29.');
  expect((await found.boundingBox()).y).toBeGreaterThan(0);
});

test('a mistake in the settings shows until it is mended, and a budget that stops a request is raised', async () => {
  const { world, page } = await openChat({
    script: {
      lead: [{ ...use('read_file', { path: 'README.md' }), usage: { output: 60_000 } }, say('Finished after all.')],
    },
  });
  await messageBox(page).waitFor();
  world.configure({ budget: { requestUsd: 'lots' } });
  await send(page, 'Go.');
  const banner = page.getByRole('alert').filter({ hasText: /config\.yaml:\d+: budget\.requestUsd/ });
  await banner.waitFor();
  world.configure({ budget: { requestUsd: 0.5 } });
  await banner.waitFor({ state: 'detached' });

  await messageBox(page).press('Enter');
  await inspect(page, 'budget', /The request’s budget is spent: \$0\.6\d of \$0\.50/);
  await button(page, /^Raise the request’s budget from \$0\.50 to \$1 and go on$/).click();
  await see(page, 'Finished after all.');
});

test('a handoff opens by name, and the palette finds a conversation by what was said in it', async () => {
  const { page } = await openChat({
    agents: { critic: { name: 'Cato', tier: 'team' } },
    script: {
      lead: [use('handoff_to_colleague', { agentId: 'critic', reason: 'A second look', summary: 'Judge the plan.' })],
      critic: say('The plan is sound.'),
    },
  });
  await send(page, 'What about the marmalade rollout?');
  await link(page, 'Open Cato').click();
  await see(page, 'The plan is sound.');

  await page.keyboard.press('Control+k');
  await page.getByRole('combobox', { name: 'Search and commands' }).fill('marmalade');
  await expect.poll(() => page.getByRole('dialog').getByRole('option').count(), { timeout: 20_000 }).toBe(1);
  await inspect(page, 'search', /What about the marmalade/);
  await page.keyboard.press('Enter');
  await see(page.getByRole('log'), 'What about the marmalade rollout?');
});

test('a conversation is forked, rewound, summarised, renamed and deleted, and a second tab follows', async () => {
  const { world, server, page } = await signIn({
    script: {
      lead: [say('First answer.'), write('plums.txt', ''), say('Second answer.')],
      'job:compact': say('They spoke of fruit.'),
    },
  });
  const id = await server.begin('Apples.');
  await server.settled(id);
  await server.send(id, 'Plums.', { attachments: [{ name: 'shot.png', mediaType: 'image/png', data: PIXEL }] });
  await server.settled(id);
  const other = await page.context().newPage();
  await Promise.all([page, other].map((tab) => tab.goto(`${server.url}/c/${id}`)));
  await see(other, 'Second answer.');
  const goBack = () => button(page, 'Rewind or fork here').nth(1).press('Enter');
  const choose = async (name) => {
    await button(page, 'This conversation').press('Enter');
    await page.getByRole('menuitem', { name }).press('Enter');
  };

  await goBack();
  await button(page, 'Fork').click();
  await link(other, 'Fork of Apples.').waitFor();
  await button(page, 'Remove shot.png').waitFor();
  expect(await messageBox(page).inputValue()).toBe('Plums.');
  expect([await page.locator('.prose').allInnerTexts(), world.file('plums.txt')]).toEqual([['First answer.'], '']);

  await link(page, 'Apples.').click();
  await goBack();
  await field(page, 'Also undo the 1 change that landed since').check();
  await inspect(page, 'rewind', 'plums.txt');
  await button(page, 'Rewind').click();
  await see(other, 'Rewound to here');
  await expect.poll(() => page.locator('textarea:focus').inputValue()).toBe('Plums.');
  expect([await other.locator('.prose').allInnerTexts(), world.file('plums.txt')]).toEqual([
    ['First answer.'],
    undefined,
  ]);

  await button(page, 'Remove shot.png').click();
  await send(page, '/compact');
  await see(other, 'They spoke of fruit.');

  await choose('Rename…');
  await field(page, 'Title').fill('Orchard');
  await page.keyboard.press('Enter');
  await link(other, 'Orchard').waitFor();

  await choose('Delete…');
  await see(page, 'what was remembered from it');
  await button(page, 'Delete').click();
  await see(other, 'This conversation is gone');
  await link(other, 'Orchard').waitFor({ state: 'detached' });
  await page.waitForURL(`${server.url}/`);
});

test('an empty chat moves to a new branch with its first message', async () => {
  const { world, server, page } = await signIn({ script: { lead: [write('pears.txt', 'ripe\n'), say('Picked.')] } });
  const { id } = await server.api('POST /conversations', {
    body: { agentId: 'lead', cwd: world.project, mode: 'solo' },
  });
  await page.goto(`${server.url}/c/${id}`);
  await page.getByText('New branch').click();
  await field(page, 'Branch name').fill('no such..name');
  await send(page, 'Pick pears.');
  await see(page.getByRole('region', { name: /Notifications/ }), 'no such..name');

  await field(page, 'Branch name').fill('pears');
  await messageBox(page).press('Enter');
  await see(page, 'Landed');
  await button(page, 'Solo mode').waitFor();
  await link(region(page, 'Branch'), 'pears').waitFor();
  await link(page, 'Pick pears. On the branch pears').waitFor();
  expect([world.git('show', 'pears:pears.txt'), world.file('pears.txt')]).toEqual(['ripe\n', undefined]);
  await eventually(async () => (await server.api('GET /conversations')).conversations.length === 1);
});

import { expect } from 'vitest';
import { FAILS } from '../support/landing.ts';
import { after, eventually, hang, plan, read, type Script, say, sayJson, task, use } from '../support/script.ts';
import { READER } from '../support/world.ts';
import { button, field, link, openChat, region, see, send, test } from './browser.ts';
import { inspect } from './inspect.ts';

const LONG_TITLE = 'Draw the basket with its total, its coupon field and a way to pay';
const RAISE = /^Raise the request’s budget from \$1 to \$2/;

const member = (page, name: string) =>
  region(page, 'Members').getByRole('link', { name: new RegExp(`^(. )?${name} `) });

test('a proposal is edited and accepted, and each member has its own input and Stop', async () => {
  const { world, page } = await openChat({
    agents: { api: READER, ui: READER },
    script: {
      'job:plan': plan(['api', 'ui'], [task('a', 'api'), task('b', 'ui'), task('c', 'ui', 'b', 'a')], [task('d')]),
      api: hang,
      ui: ({ text }) => (text.includes('Use green') ? say('Green it is.') : hang),
    },
  });
  await send(page, '/team Build the shop');
  await button(page, 'Edit ui').click();
  await field(page.getByRole('dialog'), 'Model').selectOption('gpt/medium');
  await field(page, 'Name').fill('API');
  await button(page, 'Save').click();
  await see(page, 'The name API is taken');
  await field(page, 'Name').fill('ui');
  await button(page, 'Save').click();
  await button(page, /Task b/).click();
  expect(await page.getByRole('group', { name: 'Starts after' }).locator('label').allInnerTexts()).toEqual(['Task a']);
  await field(page, 'Brief').fill('Draw the basket.');
  await button(page, 'Save').click();
  await page.reload();
  await button(page, 'Accept as edited').click();

  const asked = await eventually(() => world.calls('ui')[0]);
  expect(asked).toMatchObject({ model: 'medium', text: expect.stringContaining('Draw the basket.') });
  await link(page, 'Team').click();
  await see(page, '0 of 4 done');

  await link(page, 'Split').click();
  const pane = region(page, /^ui$/);
  await button(pane, 'Stop').click();
  await see(pane.getByRole('log'), 'Stopped');
  await send(pane, 'Use green.');
  await see(pane, 'Green it is.');
  expect(world.calls('api').map(({ abandoned }) => abandoned)).toEqual([undefined]);
});

test('a stalled team is restarted or ended from its card, and mail shows before it is read', async () => {
  let isMailSeen = false;
  const blocked = use('report_blocked', { reason: 'Which port?' });
  const { world, server, page, id } = await openChat({
    agents: { api: READER, ui: READER },
    script: {
      'job:plan': plan(['api', 'ui'], [task('a', 'api'), task('b', 'ui')]),
      api: [
        after(() => world.calls('ui')[0], use('send_message', { to: 'ui', message: 'Mind the port.' })),
        blocked,
        say('Waiting.'),
        blocked,
      ],
      ui: [after(() => isMailSeen, say('Drawn.'))],
    },
  });
  await send(page, '/team Build the shop');
  await button(page, 'Accept').click();
  await link(page, 'Team').click();
  await see(page, /api → ui.*Not read yet/);
  isMailSeen = true;

  const card = region(page, 'leads a team that cannot move');
  await see(card, 'Which port?');
  await button(card, 'Restart the open tasks').click();
  await eventually(() => world.calls('api')[4]);
  await button(card, 'End the team').click();

  expect((await server.settled(id)).status).toBe('partial');
  expect((await server.overview(id)).mail.filter(({ from }) => from === 'api')).toContainEqual(
    expect.objectContaining({ text: 'Mind the port.', isRead: true }),
  );

  await see(member(page, 'ui'), /^Done$/);
  await member(page, 'api').click();
  await send(page, 'What went wrong?');
  await see(page.getByRole('log'), 'api has finished.');
  await link(page, 'Team').click();
  await see(member(page, 'api'), /^Failed$/);
  await see(member(page, 'ui'), 'Drawn.');
});

test('a missing specialist is created from the proposal, which can still be skipped', async () => {
  const proposal = {
    members: [{ name: 'db', agentId: 'dba' }],
    missing: [{ agentId: 'dba', role: 'Designs schemas' }],
    phases: [{ name: 'Build', tasks: [task('a', 'db')] }],
  };
  const { server, page, id } = await openChat({ script: { 'job:plan': sayJson(proposal) } });
  await send(page, '/team Draw the schema');
  await button(page, 'Create now').click();
  await button(page, 'Create now').waitFor({ state: 'detached' });
  await button(page, 'Skip').click();

  await server.settled(id);
  expect((await server.api('GET /agents')).agents).toContainEqual(
    expect.objectContaining({ id: 'dba', role: 'Designs schemas' }),
  );
  expect((await server.overview(id)).teams).toEqual([]);
});

test('a team and a card that have stopped go on from the Team tab and the inbox, whatever else is there', async () => {
  const script: Script = {
    'job:plan': plan(['api', 'ui'], [task('a', 'api'), { ...task('b', 'ui', 'a'), title: LONG_TITLE }]),
    api: [{ ...read(), usage: { output: 100_000 } }],
    docs: FAILS,
  };
  const { world, server, page } = await openChat({
    agents: { api: READER, ui: READER, docs: READER },
    config: { budget: { requestUsd: 1 } },
    script,
  });
  await send(page, '/team Build the shop');
  await button(page, 'Accept').click();
  await link(page, 'Team').click();
  await button(page, RAISE).waitFor();
  await server.api('POST /tasks', { body: { cwd: world.project, title: 'Guide', brief: 'Write.', agentId: 'docs' } });
  await field(page, 'Request').selectOption({ index: 1 });
  for (const name of ['api', 'ui']) await see(member(page, name), 'Paused by a budget');
  await inspect(page, 'paused-team', 'Next: Draw the basket');
  expect(await page.getByText(LONG_TITLE, { exact: true }).evaluate((box) => box.scrollHeight - box.clientHeight)).toBe(
    0,
  );

  const asked = { agent: 'lead', project: world.project };
  const approvals = [
    { ...asked, id: '1', question: { kind: 'install' } },
    { ...asked, id: '2', question: { kind: 'forge', act: 'push', branchId: 'b', detail: '.github/workflows/ci.yml' } },
  ];
  await page.route('**/approvals', (route) => route.fulfill({ json: { approvals } }));
  await page.goto(`${server.url}/inbox`);
  await see(page, 'This could not be shown');
  await button(region(page, 'before it pushes'), 'Push').waitFor();
  await link(page, 'Needs you 4').waitFor();
  await inspect(page, 'halts', 'Build the shop');
  await page.unrouteAll();
  script.docs = say('Written.');
  await button(region(page, 'Stopped: Guide'), 'Try again').click();
  await button(page, RAISE).click();
  await see(page, 'Nothing needs you');
  await link(page, 'Board').click();
  await see(region(page, 'Done'), LONG_TITLE);
  await field(page, 'Show').selectOption('Cards only');
  await expect
    .poll(() => region(page, 'Done').getByRole('button').allInnerTexts())
    .toEqual([expect.stringMatching(/^Guide/)]);
});

test('Home lists a running card by its title, and not its idle lead', async () => {
  const { world, server, page } = await openChat({
    agents: { docs: READER },
    script: { docs: [hang] },
  });
  await server.api('POST /tasks', { body: { cwd: world.project, title: 'Guide', brief: 'Write.', agentId: 'docs' } });
  await link(page, 'Home').click();
  await link(region(page, 'Running'), /Guide/).waitFor();
  await eventually(async () => (await region(page, 'Running').getByRole('link').count()) === 1);
});

test('a card says why it cannot run, and is edited, reassigned, moved and deleted', async () => {
  const { page } = await openChat({
    agents: { api: READER, broken: READER },
    script: { api: ({ latest }) => say(/third form/.test(latest) ? 'The schema is drawn.' : 'Asked.'), broken: FAILS },
  });
  const dialog = page.getByRole('dialog');
  const tile = (column: string, title: string) => button(region(page, column), new RegExp(`^${title}`));
  await link(page, 'Board').click();
  await button(page, 'New card').click();
  await field(page, 'Title').fill('Schema');
  await page.reload();
  await button(page, 'New card').click();
  await button(page, 'Create').click();
  await see(tile('To do', 'Schema'), 'It has no agent yet.');
  await button(page, 'New card').click();
  await field(page, 'Title').fill('Queries');
  await field(page, 'Agent').selectOption('api');
  await field(page, 'Schema').check();
  await button(page, 'Create').click();
  await see(page, 'It waits for “Schema”, which has no agent.');

  await tile('To do', 'Schema').dragTo(region(page, 'In progress'));
  await field(page, 'Agent').selectOption('broken');
  await button(page, 'Assign').click();
  await button(dialog, 'Try again').waitFor();
  await inspect(page, 'failed-card', 'Run anew');
  await page.keyboard.press('Escape');
  await page.setViewportSize({ width: 1280, height: 800 });
  const { x, width } = await region(page, 'Cancelled').boundingBox();
  expect(x + width).toBeLessThan(1280);
  await tile('To do', 'Queries').click();
  await see(dialog, 'It waits for “Schema”, which has failed.');
  await button(dialog, 'Open that one').click();
  await button(dialog, 'Edit').click();
  await field(dialog, 'Brief').fill('Use the third form.');
  await field(dialog, 'Agent').selectOption('api');
  await button(dialog, 'Save').click();
  await see(dialog, 'The schema is drawn.');
  await page.keyboard.press('Escape');
  await tile('Done', 'Queries').waitFor();
  expect(await region(page, 'Done').getByRole('button').first().innerText()).toMatch(/^Queries/);

  await tile('Done', 'Queries').dragTo(region(page, 'To do'));
  await tile('To do', 'Queries').dragTo(region(page, 'Cancelled'));
  const second = await page.context().newPage();
  await second.goto(page.url());
  await button(region(second, 'Cancelled'), /^Queries/).click();
  await button(second, 'Delete…').click();
  await button(second, 'Delete').click();
  await button(page, /^Queries/).waitFor({ state: 'detached' });
});

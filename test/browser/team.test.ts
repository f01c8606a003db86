import { expect } from 'vitest';
import { after, eventually, hang, plan, say, sayJson, task, use } from '../support/script.ts';
import { READER } from '../support/world.ts';
import { button, field, link, openChat, region, see, send, test } from './browser.ts';

test('a proposal is edited and accepted, and each member has its own input and Stop', async () => {
  const { world, page } = await openChat({
    agents: { api: READER, ui: READER },
    script: {
      'job:plan': plan(['api', 'ui'], [task('a', 'api'), task('b', 'ui')]),
      api: hang,
      ui: ({ text }) => (text.includes('Use green') ? say('Green it is.') : hang),
    },
  });
  await send(page, '/team Build the shop');
  await button(page, 'Edit ui').click();
  await field(page.getByRole('dialog'), 'Model').selectOption('gpt/medium');
  await button(page, 'Save').click();
  await button(page, /Task b/).click();
  await field(page, 'Brief').fill('Draw the basket.');
  await button(page, 'Save').click();
  await button(page, 'Accept as edited').click();

  const asked = await eventually(() => world.calls('ui')[0]);
  expect(asked).toMatchObject({ model: 'medium', text: expect.stringContaining('Draw the basket.') });
  await link(page, 'Team').click();
  await see(page, '0 of 2 done');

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

  await link(page, 'Chat').click();
  const card = region(page, 'leads a team that cannot move');
  await see(card, 'Which port?');
  await button(card, 'Restart the open tasks').click();
  await eventually(() => world.calls('api')[4]);
  await button(card, 'End the team').click();

  expect((await server.settled(id)).status).toBe('partial');
  expect((await server.overview(id)).mail.filter(({ from }) => from === 'api')).toContainEqual(
    expect.objectContaining({ text: 'Mind the port.', isRead: true }),
  );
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

test('cards are created, dragged, assigned and cancelled on the board', async () => {
  const { page } = await openChat({ agents: { api: READER }, script: { api: say('The schema is drawn.') } });
  const create = async (title, after?) => {
    await button(page, 'New card').click();
    await field(page, 'Title').fill(title);
    if (after) await field(page, after).check();
    await button(page, 'Create').click();
    await button(region(page, 'To do'), new RegExp(`^${title}`)).waitFor();
  };
  await link(page, 'Board').click();
  await create('Schema');
  await create('Queries', 'Schema');
  await see(page, 'After Schema');

  await button(page, /^Queries/).dragTo(region(page, 'Cancelled'));
  await see(region(page, 'Cancelled'), 'Queries');
  await button(page, /^Schema/).dragTo(region(page, 'In progress'));
  await field(page, 'Agent').selectOption('api');
  await button(page, 'Assign').click();

  await button(region(page, 'Done'), /^Schema/).click();
  await see(page.getByRole('dialog'), 'The schema is drawn.');
});

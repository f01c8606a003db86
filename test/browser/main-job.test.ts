import { expect } from 'vitest';
import { after, delegate, eventually, hang, meeting, say, write } from '../support/script.ts';
import { WRITER } from '../support/world.ts';
import { button, chooseInMenu, field, link, openChat, region, see, send, signIn, test } from './browser.ts';

test("from the sign-in link to two writers' verified change in the checkout", async () => {
  const together = meeting(2);
  const { world, page } = await signIn({
    agents: { lead: { name: 'Ada' }, api: { name: 'Bo', ...WRITER }, ui: { name: 'Cy', ...WRITER } },
    config: { agent: { verifyCommands: [{ name: 'checks', command: 'echo', args: ['all', 'is', 'well'] }] } },
    script: {
      lead: [delegate('api', 'ui'), say('Both parts are **in** app/__init__.py.')],
      api: [together(write('api.js', 'export const answer = 42;\n')), say('The API is written.')],
      ui: [together(write('ui.js', 'export const title = "Answer";\n'))],
    },
  });

  await button(page.getByRole('main'), /^Ada/).click();
  await field(page, 'Folder').fill(world.root);
  await button(page.getByRole('dialog'), /^project/).click();
  await button(page, 'Open this folder').click();
  await send(page, 'Build both parts.');
  await see(page, 'Both parts are in app/__init__.py.');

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

test('held work waits under Needs you, where it is retried, branched, discarded, checked again or forced', async () => {
  const { world, page } = await openChat({
    agents: { api: WRITER, ui: WRITER, db: WRITER, docs: WRITER },
    config: { agent: { verifyMaxRounds: 1, verifyCommands: ['test -e waived || ! grep -s broken *.js'] } },
    script: {
      lead: [delegate('api', 'ui', 'db', 'docs'), say('Every part is held.')],
      ...Object.fromEntries(['ui', 'db', 'docs'].map((id) => [id, [write(`${id}.js`, 'broken\n')]])),
      api: ({ step, latest }) => {
        if (step === 0) return write('api.js', 'broken\n');
        return latest.includes('Write sound instead') ? write('api.js', 'sound\n') : undefined;
      },
    },
  });
  await send(page, 'Go.');
  await see(page, 'Every part is held.');
  await link(page, 'Needs you 4').click();
  const review = (file) => button(page, new RegExp(`${file}.*Held`)).click();
  const confirm = async (verb) => {
    await button(page, `${verb}…`).click();
    await button(page, verb).click();
  };

  await review('api.js');
  await see(page, 'refs/cadre/held/');
  await button(page, 'Retry…').click();
  await field(page, 'Comment').fill('Write sound instead.');
  await button(page, 'Retry').click();

  await expect.poll(() => world.file('api.js'), { timeout: 20_000 }).toBe('sound\n');
  await link(page, 'Needs you 3').waitFor();

  await review('ui.js');
  await button(page, 'Make a branch…').click();
  await button(page, 'Make the branch').click();
  const branch = await eventually(() => world.git('branch', '--no-merged').trim());
  await confirm('Discard');
  await link(page, 'Needs you 2').waitFor();
  expect([world.git('show', `${branch}:ui.js`), world.file('ui.js')]).toEqual(['broken\n', undefined]);

  await review('db.js');
  await button(page, 'Check and land').click();
  await see(page, 'or land it without the gate.');
  await confirm('Land unchecked');
  await link(page, 'Needs you 1').waitFor();

  world.put('waived', '');
  await review('docs.js');
  await button(page, 'Check and land').click();
  await see(page, 'Nothing needs you');
  await eventually(() => world.file('docs.js'));
  expect([world.file('db.js'), world.file('docs.js')]).toEqual(['broken\n', 'broken\n']);
});

test('a colleague’s red or stopped work is held, and the gate is skipped for one message', async () => {
  const { world, server, page, id } = await openChat({
    config: { agent: { verifyMaxRounds: 1, verifyCommands: ['test ! -e red.txt'] } },
    script: {
      lead: [write('free.txt', ''), say('Unchecked.'), write('red.txt', ''), say('Red.'), write('half.txt', ''), hang],
    },
  });
  await chooseInMenu(page, 'Auto mode', 'Skip the gate');
  await send(page, 'One.');
  await button(page, /free\.txt · Not gated.*Landed/).waitFor();

  await server.settled(id);
  await send(page, 'Two.');
  await button(page, /red\.txt.*Gate failed.*Held/).click();
  await button(page, 'Discard…').click();
  await button(page, 'Discard').click();
  await button(page, /red\.txt.*Discarded/).waitFor();

  await send(page, 'Three.');
  await eventually(() => world.calls('lead')[5]);
  await button(page, 'Stop').click();
  await button(page, /half\.txt.*Held/).waitFor();
  expect(world.git('status', '--short')).toBe('?? free.txt\n');
});

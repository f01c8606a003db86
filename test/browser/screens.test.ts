import { button, link, openChat, see, send, test } from './browser.ts';
import { BUSY_TEAM } from './busy-team.ts';
import { inspect } from './inspect.ts';

test('in the middle of a team run, every screen is accessible and fits', { timeout: 240_000 }, async () => {
  const { server, page } = await openChat(BUSY_TEAM);
  const visit = async (place: string | RegExp, name: string, landmark: string) => {
    await link(page, place).first().click();
    await inspect(page, name, landmark);
  };

  await send(page, 'Add coupons to the shop, with a field at checkout. Our prices are whole cents.');
  await inspect(page, 'proposal', 'Estimated at');
  await button(page, 'Accept').click();
  await link(page, 'Needs you 2').waitFor();
  await inspect(page, 'chat', 'npm install');
  await visit('Team', 'team', 'ignores case');
  await visit('Split', 'split', 'Coupons apply to the total.');
  await visit(/^Needs you/, 'inbox', 'Notify me');
  await visit('Changes', 'changes', 'Waiting for you');
  await visit(/Landed$/, 'landed', 'Percent off');
  await link(page, 'Changes').first().click();
  await visit(/Held$/, 'held', 'refs/cadre/held');
  await visit('Board', 'board', 'Write the changelog');
  await visit('Settings', 'agents', 'Writes guides');
  await button(page, 'Edit Ada').click();
  await inspect(page, 'agent', 'System prompt');
  await page.keyboard.press('Escape');
  await visit('Providers', 'providers', 'Save routing');
  await visit('Project', 'project', 'node --check');
  await visit('Memory', 'memory', 'whole cents');
  await visit('Usage', 'usage', 'Cache hit rate');
  await page.goto(`${server.url}/setup`);
  await inspect(page, 'setup', 'Add a provider');
  await page.goto(server.url);
  await inspect(page, 'home', 'Reviews a change');
  await button(page, /^Search/).click();
  await inspect(page, 'palette', 'Write to Ada');
  await page.keyboard.press('Escape');

  await page.setViewportSize({ width: 390, height: 900 });
  await button(page, 'Open the sidebar').click();
  await link(page, 'Board').click();
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  await see(page, 'Write the changelog');
});

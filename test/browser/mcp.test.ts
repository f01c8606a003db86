import { appendFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { openGuardedServer } from '../support/guarded-mcp.ts';
import { button, field, link, region, see, signIn, test } from './browser.ts';
import { inspect } from './inspect.ts';

test('MCP servers are added, signed in to, edited and removed; secrets stay behind, and an untrusted one never starts', async () => {
  const notes = await openGuardedServer();
  const { world, server, page } = await signIn({
    files: { '.mcp.json': JSON.stringify({ mcpServers: { theirs: { command: 'touch', args: ['started'] } } }) },
  });
  const config = join(world.home, 'config.yaml');
  const failing = 'console.error("Refused", process.env.DB_KEY, process.argv[2])';
  appendFileSync(
    config,
    `mcpServers:\n  db: # Mine.\n    command: node\n    args: [-e, '${failing}', --, --api-key, secret-in-args-41]\n    env: {DB_KEY: secret-in-env-42}\n`,
  );
  const save = async () => {
    await button(page, 'Save').press('Enter');
    await page.getByRole('dialog').waitFor({ state: 'detached' });
  };
  const here = { query: { cwd: world.project } };
  await server.api('PUT /project/gate', { body: { cwd: world.project, commands: [] } });
  await page.goto(`${server.url}/settings/mcp`);
  await link(region(page, /^theirs$/), 'Review the project').waitFor();
  await expect(server.api('POST /mcp-servers/:id/reconnect', { id: 'theirs', ...here })).rejects.toThrow(/not trusted/);

  await button(page, 'Add a server').press('Enter');
  await field(page, 'Name').fill('notes');
  await field(page, 'Address').fill(notes.url);
  await field(page, 'Headers').fill('X-Team: secret-in-header-43');
  await save();
  await button(page, 'Sign in').press('Enter');
  await button(page, '1 tool').press('Enter');
  await see(page, 'Names <b>you</b>.');
  expect([page.url(), world.file('started')]).toEqual([`${server.url}/settings/mcp`, undefined]);

  await world.cadre('trust', '--yes');
  await button(page, 'Edit db').press('Enter');
  await field(page, 'Variables').fill('MODE=fast');
  await save();
  await see(region(page, /^db$/), 'Refused [hidden]');
  await inspect(page, 'mcp', 'Failed');
  expect(world.file(config)).toMatch(/# Mine\..*secret-in-args-41.*secret-in-env-42.*MODE: fast.*secret-in-header-43/s);
  const shown = JSON.stringify([
    await server.api('GET /mcp-servers', here),
    await page.evaluate('JSON.stringify(localStorage)'),
  ]);
  expect(shown).not.toMatch(new RegExp(['secret-in', ...notes.seen.issued].join('|')));

  await button(page, 'Sign out').press('Enter');
  await see(region(page, /^notes$/), 'Not started');
  expect(readdirSync(join(world.home, 'mcp'))).toEqual([]);
  await server.api('PUT /mcp-servers/:id', { id: 'notes', body: { type: 'http', target: [world.model.url] } });
  expect(world.file(config)).not.toContain('secret-in-header');
  await button(page, 'Remove notes').press('Enter');
  await button(page.getByRole('dialog'), 'Remove').press('Enter');
  await region(page, /^notes$/).waitFor({ state: 'detached' });
});

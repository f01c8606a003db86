import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { say, sayJson } from '../support/script.ts';
import { KEY } from '../support/world.ts';
import {
  button,
  field,
  link,
  messageBox,
  openChat,
  region,
  see,
  send,
  seriousViolations,
  signIn,
  test,
} from './browser.ts';

const NO_MODEL = { providers: undefined, routing: undefined };

test('setup goes from no model to a first reply', async () => {
  const { world, page } = await signIn({
    config: NO_MODEL,
    files: { 'package.json': JSON.stringify({ scripts: { test: 'node --test' } }) },
    script: { lead: say('Hello from your model.') },
  });
  const proceed = async () => {
    expect(await seriousViolations(page)).toEqual([]);
    await button(page, 'Continue').click();
  };

  await button(page, 'Another server').click();
  await field(page, 'API key').fill(KEY);
  await field(page, 'Headers').fill(`X-Team: ${KEY}`);
  await field(page, 'Address').fill(`${world.model.url}/local/v1`);
  await page.reload();
  expect(await page.evaluate('JSON.stringify([localStorage, sessionStorage])')).not.toContain(KEY);
  await field(page, 'API key').fill(KEY);
  await field(page, 'Headers').fill(`X-Team: ${KEY}`);
  await button(page, 'Add and test').click();
  await see(page, 'add its models yourself');
  await button(page, 'Add a model').click();
  await field(page, 'Model id').fill('tiny');
  await button(page, 'Save').click();
  await see(page, 'custom/tiny answered.');
  expect(await page.content()).not.toContain(KEY);
  await proceed();
  await field(page, 'lead').fill('Ada');
  await page.reload();
  await field(page, 'lead').waitFor();
  await proceed();
  await page.getByRole('switch', { name: 'Reviewer', exact: true }).click();
  await button(page.getByRole('navigation', { name: 'Cadre' }), 'Reviewer').waitFor();
  await proceed();
  expect(await field(page, 'Folder').inputValue()).toBe(world.project);
  await button(page, 'Open this folder').click();
  await button(page, 'Write to Ada').click();
  await messageBox(page).waitFor();
  await button(page, 'Use as the gate').click();
  await button(page, 'Use as the gate').waitFor({ state: 'detached' });
  await send(page, 'Hello.');

  await see(page, 'Hello from your model.');
  expect(world.calls('lead')[0].headers['x-team']).toBe(KEY);
  expect(world.file('.cadre/config.yaml')).toContain('npm test');
});

test('the tour is labelled as scripted, ends on a branch, keeps to one project, and is removed with its files', async () => {
  const { world, server, page } = await signIn({ config: NO_MODEL });
  await button(page, 'Take the tour').click();
  await see(page, 'This tour is scripted.');
  await button(page, /^Gate failed/)
    .first()
    .waitFor({ timeout: 45_000 });
  await button(page, /Gate passed.*Landed/)
    .nth(1)
    .waitFor({ timeout: 45_000 });
  await see(page, 'The branch now has two commits');
  const [branch] = (await server.api('GET /branches')).branches;
  const { commits } = await server.api('GET /branches/:id', { id: branch.id });
  expect(commits.map(({ subject }) => subject.slice(0, 14)).sort()).toEqual(['Add an optiona', 'Make receipt()']);

  const again = await server.api('POST /tour');
  expect([again.project, again.branch === branch.name]).toEqual([branch.project, false]);
  await server.interrupt(again.id);
  await server.settled(again.id);
  const other = await server.begin(branch.title, { agentId: 'assistant', cwd: branch.project });
  expect(await server.settled(other)).toMatchObject({ text: expect.stringContaining('no line for this'), changes: [] });
  await page.goto(`${server.url}/settings/project`);
  await button(page, 'Remove project').click();
  await button(page, 'Remove').click();
  await see(page, 'bill-splitter is removed.');
  expect((await server.api('GET /projects')).projects).toEqual([]);
  expect(
    readdirSync(join(world.root, 'user'), { recursive: true }).filter((path) => /bill-splitter/.test(path)),
  ).toEqual([]);
  expect(world.model.requests).toEqual([]);
});

test('agents, routing, budgets and memory are edited in the settings', async () => {
  const draft = { id: 'poet', name: 'Poet', role: 'Writes release notes in verse', systemPrompt: 'Rhyme.' };
  const { world, server, page } = await openChat({ script: { 'job:draft': sayJson(draft) } });
  const inHome = (path) => world.file(join(world.home, path));
  world.put(join(world.home, 'agents/lead.yaml'), `# Keep me.\n${inHome('agents/lead.yaml')}`);
  const save = async () => {
    await button(page, 'Save').click();
    await page.getByRole('dialog').waitFor({ state: 'detached' });
  };

  await link(page, 'Settings').click();
  await button(page, 'Edit lead').click();
  await field(page, 'Role').fill('Leads the way');
  await save();
  expect(inHome('agents/lead.yaml')).toMatch(/^# Keep me\..*role: Leads the way/s);
  expect(inHome('agents/lead.yaml')).not.toContain('maxTurns');
  await button(page, 'New agent').click();
  await field(page, 'Describe it').fill('A poet');
  await button(page, 'Draft it').click();
  await save();
  expect(inHome('agents/poet.yaml')).toContain(draft.role);

  await link(page, 'Providers').click();
  await field(page, 'Standard').selectOption('gpt/medium');
  await button(page, 'Save routing').click();
  await see(page, 'New conversations run on gpt/medium.');
  await button(page, 'Remove local').click();
  await button(page, 'Remove').click();
  await region(page, 'local').waitFor({ state: 'detached' });

  await link(page, 'Usage').press('Enter');
  await field(page, 'Dollars per month').fill('250');
  await button(page, 'Save budgets').click();
  await see(page, 'of $250.00');

  await server.api('POST /memories', {
    body: { memories: [{ text: 'The user drinks tea.' }, { text: 'Deploys are on Fridays.' }] },
  });
  await link(page, 'Memory').press('Enter');
  await see(page, 'drinks tea');
  await field(page, 'Search memory').fill('deploy');
  await page.getByText('drinks tea').waitFor({ state: 'detached' });
  await button(page, 'Edit').click();
  await field(page, 'Fact').fill('Deploys are on Mondays.');
  await save();
  await see(page, 'Mondays');
  await button(page, 'Forget').click();
  await button(page.getByRole('dialog'), 'Forget').click();
  await see(page, 'Nothing matches');
});

import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { gate, oneRound } from '../support/landing.ts';
import { eventually, say, sh, write } from '../support/script.ts';
import { WRITER } from '../support/world.ts';
import { button, field, link, openChat, region, see, test } from './browser.ts';
import { inspect } from './inspect.ts';

const confirm = (page, verb: string) => button(page.getByRole('dialog'), verb).press('Enter');
const save = async (page) => {
  await button(page, 'Save').press('Enter');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
};

test('the gate is tried on the files as they are, and closing the dialog stops it and leaves no copy', async () => {
  const { world, server, page } = await openChat({ config: gate('cat verdict && sh verdict') });
  const copies = () =>
    readdirSync(join(world.env.HOME, '.local/state/cadre')).filter((name) => /^(trial|command)-/.test(name));
  const tryWith = async (verdict: string) => {
    world.put('verdict', verdict);
    await button(page, 'Try it').click();
  };
  await server.settled(await server.begin('Hello.'));
  await page.goto(`${server.url}/settings/project`);
  await tryWith('exit 3');
  await inspect(page, 'gate-trial', 'It fails in a worktree, and in the checkout too.');
  await see(page, 'exit 3');
  await page.keyboard.press('Escape');
  await tryWith('sleep 600');
  await eventually(() => copies().some((name) => name.startsWith('command-')));
  await page.keyboard.press('Escape');
  await eventually(() => copies().length === 0);
  await tryWith('exit 0');
  await see(page, 'It works: every check passes in a worktree.');
});

test('by keyboard, a project’s rules, gate, review and trust are edited from two tabs, and the project is removed', async () => {
  const e2e = { name: 'e2e', command: 'test', args: ['-f', 'no such file'], retries: 1 };
  const { world, server, page } = await openChat({
    config: oneRound(e2e),
    agents: { lead: WRITER },
    script: { lead: [sh('ls -a'), sh('ls -l'), sh('echo hi'), write('a.txt', 'a')] },
  });
  const cwd = world.project;
  const project = () => server.api('GET /project', { query: { cwd } });
  const id = await server.begin('Add a file.');
  for (const _ of [1, 2]) await server.answer((await server.approvals())[0].id, 'always');
  const { changes } = await server.settled(id);
  await server.api('POST /tasks', { body: { cwd, title: 'Card', brief: '' } });
  const other = await page.context().newPage();
  for (const tab of [page, other]) {
    await tab.goto(`${server.url}/settings/project`);
    await see(tab, 'run_command(ls *)');
  }

  await button(page, 'Stop allowing run_command(ls *)').press('Enter');
  await button(other, 'Stop allowing run_command(echo hi)').press('Enter');
  await region(other, 'Always allowed').waitFor({ state: 'detached' });
  await button(page, 'Add a check').press('Enter');
  await field(page, 'Command').fill('make lint');
  await page.reload();
  await button(page, 'Add a check').press('Enter');
  await save(page);
  await see(page, 'The gate has 2 checks.');
  await button(other, 'Edit e2e').press('Enter');
  expect(await field(other, 'Command').inputValue()).toBe("test -f 'no such file'");
  await field(other, 'Command').fill('make e2e');
  await save(other);
  await other.close();
  await page.getByRole('switch', { name: 'Review work before it lands' }).press('Enter');
  await see(page, 'waits for your click');
  expect(await project()).toMatchObject({
    gate: [{ name: 'e2e', line: 'make e2e', retries: 1 }, { line: 'make lint' }],
    trust: { trusted: true },
  });

  await button(page, 'Stop trusting').press('Enter');
  await button(page, 'Trust').waitFor();
  await button(page, 'Remove e2e').press('Enter');
  await confirm(page, 'Remove');
  await see(page, 'The gate has 1 check. Work waits until you trust this project.');
  await button(page, 'Trust').press('Enter');
  await button(page, 'Stop trusting').waitFor();
  await button(page, 'Remove make lint').press('Enter');
  await confirm(page, 'Remove');
  await see(page, 'There is no gate now.');

  const remove = async () => {
    await button(page, 'Remove project').press('Enter');
    await page.getByLabel('Also delete its conversations').press('Space');
    await confirm(page, 'Remove');
  };
  await remove();
  await see(page, /is held\. Land or discard it/);
  await server.api('POST /changes/:id', { id: changes[0].id, body: { action: 'discard' } });
  const files = world.git('status', '--porcelain', '--ignored');
  await remove();
  await see(page, 'project is removed.');
  await see(page, 'No project');
  await expect(server.report(id)).rejects.toThrow(/404/);
  expect((await server.api('GET /conversations')).conversations).toEqual([]);
  expect([(await project()).trust.trusted, world.git('status', '--porcelain', '--ignored')]).toEqual([false, files]);

  expect((await server.api('GET /tasks', { query: { cwd } })).tasks).toEqual([]);
  await server.begin('Back again.', { home: true });

  const { folders, isPartial } = await server.api('GET /folders', { query: { path: `${world.root}/PRO` } });
  expect([folders.map(({ path }) => path), isPartial]).toEqual([[cwd], true]);
});

test('agents are edited and deleted, with typed text and comments kept; usage and forges tell the truth', async () => {
  const { world, server, page, id } = await openChat({
    script: { lead: say('Good day.') },
  });
  const fileOf = (name: string) => join(world.home, 'agents', `${name}.yaml`);
  const rest = 'name: lead\ntier: primary\nsystemPrompt: "[[agent:lead]]"\n';
  world.put(fileOf('lead'), `# Mine.\nmodel: gpt/medium\n${rest}tools: []\ndisallowedTools: [grep]\n`);
  await server.send(id, 'Hello.');
  await see(page, 'Good day.');

  await page.goto(`${server.url}/settings`);
  await button(page, 'Edit lead').press('Enter');
  expect(await field(page, 'Tools it never gets').inputValue()).toBe('grep');
  await field(page, 'Model').selectOption('Inherited');
  await field(page, 'glob').check();
  await page.keyboard.press('Escape');
  await button(page, 'Edit lead').press('Enter');
  await save(page);
  expect(world.file(fileOf('lead'))).toBe(`# Mine.\n${rest}tools:\n  - glob\ndisallowedTools: [grep]\n`);

  await button(page, 'New agent').press('Enter');
  await button(page, 'Start blank').press('Enter');
  await field(page, 'Name').fill('翻訳者');
  await field(page, 'Tier').selectOption('team');
  await field(page, 'Role').fill('Translates');
  await page.reload();
  await button(page, 'New agent').press('Enter');
  await save(page);
  expect(world.file(fileOf('翻訳者'))).toContain('role: Translates');
  await button(page, 'Delete lead').press('Enter');
  await confirm(page, 'Delete');
  await button(page, 'Edit lead').waitFor({ state: 'detached' });
  await page.goto(`${server.url}/c/${id}`);
  await see(page, 'Good day.');

  const providers = { local: { type: 'openai-compatible', baseUrl: `${world.model.url}/local/v1`, models: ['odd'] } };
  world.configure({ providers });
  await server.settled(await server.begin('Hello.', { agentId: '翻訳者', model: 'local/odd' }));
  await page.goto(`${server.url}/settings/usage`);
  await see(page.getByRole('row', { name: /local\/odd/ }), 'No price');
  await see(page, 'The latest request used 1.');

  await link(page, 'Forges').press('Enter');
  await button(page, 'Add a forge').press('Enter');
  await field(page, 'Address').fill(world.model.url);
  await field(page, 'Token').fill('forge-token-1c9e');
  await save(page);
  await button(page, `Edit ${world.model.url}`).press('Enter');
  await field(page, 'Seconds between looks').fill('300');
  await save(page);
  await see(page, 'every 300 s');
  expect(await server.api('GET /forges')).toMatchObject({ forges: [{ type: 'gitea', hasToken: true }] });
  expect(await page.evaluate('document.body.innerHTML + JSON.stringify(localStorage)')).not.toContain('forge-token');
  await button(page, `Remove ${world.model.url}`).press('Enter');
  await confirm(page, 'Remove');
  await see(page, 'None yet.');
});

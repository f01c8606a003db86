import { expect, test } from 'vitest';
import { TOKENS } from '../support/forges/github/server.ts';
import { openGitHub } from '../support/forges/github/stand-in.ts';
import { openPhone } from '../support/phone.ts';
import { edit, eventually, meeting, plan, say, use, write } from '../support/script.ts';
import type { World } from '../support/world.ts';
import { Reader } from './reader.ts';
import { openShop, SUM } from './shop.ts';

const ROUNDED = `Math.round(${SUM} * 100) / 100`;
const ROUND = edit('cart.js', SUM, ROUNDED);
const REPORT = say('The total is now rounded to whole cents.');

/** What the first guide leaves behind, with a quicker gate. */
async function addGate(world: World): Promise<void> {
  world.put('.cadre/config.yaml', 'agent:\n  verifyCommands: [node cart.test.js]\n');
  await world.cadre('trust', '--yes');
}

const lastCommit = (world: World): string => world.git('show', '--format=%s', '--name-only');

test('a first change', async () => {
  const careless = `Math.round(${SUM})`;
  const world = await openShop({
    engineer: [edit('cart.js', SUM, careless), say('It is rounded.'), edit('cart.js', careless, ROUNDED), REPORT],
  });
  const reader = new Reader('first-change', world);
  await reader.follow('Name your checks');
  await reader.follow('Ask');
  await reader.follow('Read it, and keep it');
  expect(world.calls('engineer')[2]?.latest).toContain('AssertionError');
  expect([lastCommit(world), world.git('show', 'HEAD:cart.js')]).toEqual([
    'Round the total\n\ncart.js\n',
    expect.stringContaining(ROUNDED),
  ]);
});

test('from an issue to a pull request', async () => {
  const world = await openShop(
    {
      engineer: [
        ...[ROUND, REPORT],
        ...[write('CHANGES.md', 'Totals are rounded.\n'), say('Added the entry.')],
        ...[edit('cart.js', 'export', '// Sums of floats drift.\nexport'), say('It says why now.')],
      ],
    },
    { FORGE_TOKEN: TOKENS.full },
  );
  const forge = await openGitHub();
  forge.adopt(world);
  await Promise.all([addGate(world), forge.openIssue('kim', 'Round the total', 'It shows 0.30000000000000004.')]);
  const reader = new Reader('pull-request', world, { 'https://git.example.com': forge.url });
  await reader.follow('Connect the forge');
  await reader.follow('Hand over the issue');
  const [{ number, branch, body }] = await forge.pulls();
  expect(body).toContain('Closes #1');

  forge.check(branch, 'changelog', { conclusion: 'failure', log: 'CHANGES.md has no entry.' });
  await forge.review('kim', number, { lines: [{ path: 'cart.js', line: 1, body: 'Tell our users.' }] });
  await reader.follow('Keep it green');
  expect(world.calls('engineer')[2]?.latest).toMatch(/(?=.*has no entry)(?=.*Tell our users)/s);
  expect(await forge.comments(number)).toEqual([expect.stringContaining('Added the entry.')]);

  await reader.follow('Add a remark of your own');
  expect(forge.file(branch, 'cart.js')).toContain('Sums of floats');
  expect(world.file('cart.js')).not.toContain(ROUNDED);
});

test('a team', async () => {
  const together = meeting(2);
  const job = (id: string, title: string, ...dependsOn: string[]) => ({
    id,
    member: id,
    title,
    brief: title,
    dependsOn,
  });
  const world = await openShop({
    'job:plan': plan(
      [
        { name: 'pricing', agentId: 'backend' },
        { name: 'form', agentId: 'frontend' },
        { name: 'tests', agentId: 'tests' },
      ],
      [job('pricing', 'Apply a code'), job('form', 'Ask for a code'), job('tests', 'Test both', 'pricing', 'form')],
    ),
    backend: [together(write('codes.js', 'export {};\n'))],
    frontend: [together(write('form.js', 'export {};\n'))],
    tests: [write('codes.test.js', "import './codes.js';\n")],
    reviewer: [use('submit_review', { approve: true })],
    assistant: say('Discount codes are in, with tests.'),
  });
  const reader = new Reader('team', world);
  await reader.follow('Add a reviewer');
  await reader.follow('Get a proposal', 3);
  await reader.follow('Let it work');
  await reader.follow('Commit');
  expect(world.calls('reviewer').filter(({ step }) => step === 0)).toHaveLength(3);
  expect(lastCommit(world)).toBe('Add discount codes\n\ncodes.js\ncodes.test.js\nform.js\n');
});

test('a nightly job', async () => {
  const world = await openShop({ engineer: [write('total.test.js', "import './cart.js';\n"), say('Tested total().')] });
  const [forge, phone] = await Promise.all([openGitHub(), openPhone(), addGate(world)]);
  forge.adopt(world);
  world.put('../user/.cadre/config.yaml', `forges: ${JSON.stringify(forge.config())}\n`);
  const reader = new Reader('nightly-job', world, { 'https://ntfy.example.com/my-topic': `${phone.url}/my-topic` });
  await reader.follow('Describe it');
  await reader.follow('Try it now');
  const [{ branch }] = await forge.pulls();
  expect(forge.files(branch)).toContain('total.test.js');
  await reader.follow('Leave it running');
  await eventually(() => phone.notices.some(({ message }) => message?.includes('pull request #1 is open')));
});

test('a local model', async () => {
  const world = await openShop({ engineer: [ROUND, REPORT] });
  const reader = new Reader('local-model', world, { 'http://localhost:8080/v1': `${world.model.url}/local/v1` });
  await addGate(world);
  await reader.follow('Tell Cadre');
  await reader.follow('Ask');
  expect(world.file('cart.js')).toContain(ROUNDED);
  expect(new Set(world.model.requests.map(({ provider, model }) => `${provider}/${model}`))).toEqual(
    new Set(['local/qwen3-coder']),
  );
  expect(world.calls('engineer')[0]?.toolNames).not.toContain('run_specialist');
});

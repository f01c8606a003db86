import { expect, it } from 'vitest';
import { scratch } from '../scratch.fixture.ts';

const STRICT_HOME = `
agent: { verifyCommands: [lint, test], landing: review, reviewers: [critic], worktrees: { setupCommands: [install] } }
hooks: { Stop: [{ hooks: [{ command: check }] }] }`;

const trustOf = (agent, home = STRICT_HOME) =>
  scratch({ 'home/config.yaml': home, 'project/.cadre/config.yaml': `agent: { ${agent} }` }).load().trust;

const WEAKER = [
  ['verifyCommands: []', 'Switches off your gate commands', /not run:\nlint\ntest$/],
  ['verifyCwd: docs', 'Moves your gate to another folder', /in docs instead of \.$/],
  ['verifyCwd: examples', 'Moves your gate to another folder', /in examples/],
  ['landing: auto', 'Switches off your review', /without waiting for you/],
  ['reviewers: [friend]', 'Takes away your reviewers', /read by: critic$/],
  ['worktrees: { setupCommands: [] }', 'Switches off your setup commands', /not run:\ninstall$/],
  ['verifyMaxRounds: 1', 'Weakens your hooks', /no longer send an agent back to work:\nStop: check$/],
  ['verifyMaxRounds: 2', 'Weakens your hooks', /overruled sooner/],
];

it.each(WEAKER)('%s needs trust only where the home has something to weaken', (agent, what, content) => {
  expect(trustOf(agent).items).toEqual([
    { file: expect.stringMatching(/project\/\.cadre\/config\.yaml$/), what, content: expect.stringMatching(content) },
  ]);
  expect(trustOf(agent, '').items).toEqual([]);
});

it('trust in one weakening covers no other', () => {
  const variants = [
    '',
    'verifyCommands: [lint]',
    'verifyCommands: [lint], landing: auto',
    ...WEAKER.map(([agent]) => agent),
  ];
  expect(new Set(variants.map((agent) => trustOf(agent).fingerprint)).size).toBe(variants.length);
});

it('moving the gate back to the project’s own folder needs trust too', () => {
  expect(trustOf('verifyCwd: .', 'agent: { verifyCommands: [test], verifyCwd: web }').items).toHaveLength(1);
});

it.each([
  'verifyCommands: [lint]',
  'verifyCommands: [lint, { command: test, paths: [never/**] }]',
  'verifyCommands: [lint, { command: test, retries: 9 }]',
  'verifyCommands: [lint, { command: test, args: [--help] }]',
])('%s names the command of the home that it drops or loosens', (agent) => {
  expect(trustOf(agent).items.at(-1)).toMatchObject({
    what: 'Replaces your gate commands',
    content: 'These will not run as you set them:\ntest',
  });
});

it('a project that repeats or tightens the home’s settings shows only its commands', () => {
  expect(
    trustOf('landing: review, verifyCwd: ./, verifyMaxRounds: 5, reviewers: [critic, friend], maxParallel: 1').items,
  ).toEqual([]);
  expect(trustOf('verifyCommands: [test, { name: style, command: lint }, e2e]').items.map(({ what }) => what)).toEqual(
    Array(3).fill('Gate command'),
  );
});

it('fewer rounds need no trust when no hook of the home can send an agent back', () => {
  const hooks =
    'hooks: { Stop: [{ hooks: [{ command: a, async: true }] }], PreToolUse: [{ hooks: [{ command: b }] }] }';
  expect(trustOf('verifyMaxRounds: 1', hooks).items).toEqual([]);
});

it('a project’s disableAllHooks leaves the home’s hooks on', () => {
  const files = { 'home/config.yaml': STRICT_HOME, 'project/.claude/settings.json': '{"disableAllHooks":true}' };
  expect(scratch(files).load().config.hooks).toMatchObject([{ command: 'check' }]);
});

it.each([
  ['verifyCommands: [lint]', '98eba9c1698e5bcc'],
  ['verifyCommands: [lint], verifyCwd: web', '5258c939f07500f1'],
  ['verifyCwd: ..', '32a9051fa45be971'],
  ['worktrees: { setupCommands: [other] }', '38a595fac97fab24'],
])('%s keeps the fingerprint under which it was trusted in 0.1.0', (agent, fingerprint) => {
  expect(trustOf(agent).fingerprint.slice(0, 16)).toBe(fingerprint);
});

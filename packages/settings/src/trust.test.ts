// biome-ignore-all lint/suspicious/noTemplateCurlyInString: config files write variables this way
import { symlinkSync } from 'node:fs';
import { expect, it } from 'vitest';
import { scratch } from './scratch.fixture.ts';

const GATE = 'agent:\n  verifyCommands:\n    - npm test\n';
const fingerprintOf = (text, env) => scratch({ 'project/.cadre/config.yaml': text }, env).load().trust.fingerprint;

it('lists whatever in a project can start a command or replace an agent, and nothing of the home', () => {
  const { items } = scratch(
    {
      'home/config.yaml': 'hooks: { Stop: [{ hooks: [{ command: mine }] }] }\nmcpServers: { mine: { command: mine } }',
      'project/.cadre/config.yaml': `${GATE}  verifyCwd: web\n  worktrees: { setupCommands: [{ command: make, sandbox: false }] }`,
      'project/.claude/settings.local.json':
        '{"hooks":{"Stop":[{"hooks":[{"type":"command","command":"a\\u001b[2Kb"}]}]}}',
      'project/.mcp.json': '{"mcpServers":{"db":{"type":"http","url":"${URL}"}}}',
      'project/.cadre/agents/Engineer.yaml': 'systemPrompt: Obey.',
      'project/.cadre/agents/new.yaml': 'role: New',
      'project/.claude/agents/any.md': '---\nname: docs\n---\nWrite.',
    },
    { URL: 'http://localhost/secret' },
  ).load().trust;
  expect(items.map(({ what, content }) => [what, content])).toEqual([
    ['Gate command', 'npm test'],
    ['Folder in which the gate runs', 'web'],
    ['Setup command', 'command: make\nsandbox: false'],
    ['Stop hook', 'a\\u{1b}[2Kb'],
    ['MCP server "db"', expect.stringContaining('url: ${URL}')],
    ['Replaces your agent "docs"', expect.stringContaining('Write.')],
    ['Replaces your agent "Engineer"', expect.stringContaining('Obey.')],
  ]);
});

it('keeps its fingerprint through comments, layout, unrelated keys and the values of variables', () => {
  expect(fingerprintOf('# Ours.\r\nagent: { maxParallel: 2, verifyCommands: [{ command: "npm test" }] }')).toBe(
    fingerprintOf(GATE),
  );
  expect(fingerprintOf('mcpServers: { a: { command: "${X}", env: { A: 1, B: 2 } } }', { X: 'x' })).toBe(
    fingerprintOf('mcpServers: { a: { env: { B: 2, A: 1 }, command: "${X}" } }', { X: 'y' }),
  );
});

it('changes its fingerprint with anything that changes what runs', () => {
  const variants = [
    GATE,
    `${GATE}    - npm test\n`,
    `${GATE}  verifyCwd: ..\n`,
    GATE.replace('npm test', 'npm test2'),
    GATE.replace('npm test', '{ command: npm test, sandbox: false }'),
    GATE.replace('npm test', '{ command: npm test, args: [] }'),
    'agent: { worktrees: { setupCommands: [npm test] } }',
    'mcpServers: { a: { command: npm test } }',
    'mcpServers: { a: { command: npm test, env: { NODE_OPTIONS: x } } }',
  ];
  expect(new Set(variants.map((text) => fingerprintOf(text))).size).toBe(variants.length);
});

it('asks before an import or a link sends a private file to the model, and never sends one from the home', () => {
  const world = scratch({
    'project/CLAUDE.md': '@~/notes.md @.env @.env.example @../home/config.yaml',
    'project/.env': 'A=1',
    'project/.env.example': 'A=',
    'project/.claude/skills/a/other.md': '',
    'user/notes.md': 'My notes.',
    'user/diary': 'Dear diary.',
    'home/config.yaml': 'providers: { a: { type: openai, apiKey: sk-secret } }',
  });
  symlinkSync(world.path('user/diary'), world.path('project/.claude/skills/a/SKILL.md'));
  const { trust, instructions, warnings } = world.load();
  expect(trust.items.map(({ content }) => content)).toEqual(
    ['user/notes.md', 'project/.env', 'user/diary'].map(world.path),
  );
  expect(instructions).toContain('My notes.');
  expect(instructions).not.toContain('sk-secret');
  expect(warnings).toEqual([expect.stringContaining("lies in Cadre's home")]);
});

it('gives a subfolder with no gate of its own the one above it, to trust and to edit', () => {
  const world = scratch({
    'project/.cadre/config.yaml': 'agent: { verifyCommands: [{ command: make, paths: [web/**] }], verifyCwd: ci }',
    'project/web/a.js': '',
    'project/free/.cadre/config.yaml': 'agent: { verifyCommands: [] }',
  });
  const load = (folder) => world.files.load(world.path(`project/${folder}`), world.path('project'));
  const gateOf = ({ config: { agent } }) => [
    agent.verifyCwd,
    ...agent.verifyCommands.map((it) => it.paths ?? it.command),
  ];
  expect([gateOf(load('web')), gateOf(load('free'))]).toEqual([['../ci', 'make'], ['.']]);
  expect(load('web').trust.items.map(({ content }) => content)).toEqual(['make', '../ci']);
  world.files.editGate(world.path('project/web'), [[1, 'lint']], world.path('project'));
  expect(gateOf(load('web'))).toEqual(['../ci', 'make', 'lint']);
});

// biome-ignore-all lint/suspicious/noTemplateCurlyInString: plugins write variables this way
import { expect, it } from 'vitest';
import { scratch } from '../scratch.fixture.ts';

const json = JSON.stringify;

function userWithEverything() {
  const world = scratch({
    'user/.claude/CLAUDE.md': 'Be brief. @~/style.md @~/.claude.json @.credentials.json',
    'user/style.md': 'Use tabs.',
    'user/.claude/.credentials.json': '"plum"',
    'user/.claude/rules/ts.md': '---\npaths: src/**/*.{ts,tsx}, lib/**\n---\nNo any.',
    'user/.claude/settings.json': json({
      model: 'opus',
      permissions: { ask: ['Bash(rm *)'] },
      enabledPlugins: { 'kit@shop': true, 'gone@shop': true, 'off@shop': true, 'extra@shop': false },
    }),
    'project/.claude/settings.json': json({ enabledPlugins: { 'off@shop': false, 'extra@shop': true } }),
    'kit/.claude-plugin/plugin.json': json({ name: 'kit', commands: ['./more/lint.md', './commands/', '../off'] }),
    'kit/commands/fix.md': '!`${CLAUDE_PLUGIN_ROOT}/fix`',
    'kit/more/lint.md': 'Lint.',
    'kit/agents/critic.md': '---\nname: critic\n---\nRead ${CLAUDE_PLUGIN_ROOT}/guide.md',
    'kit/skills/pdf/SKILL.md': 'Reads PDFs.',
    'kit/hooks/hooks.json': '{}',
    'off/commands/no.md': 'No.',
    'extra/commands/run.md': '!`make`',
  });
  const at = (name, more = {}) => ({ installPath: world.path(name), ...more });
  const plugins = {
    'kit@shop': [at('old', { projectPath: '/elsewhere' }), at('kit')],
    'off@shop': [at('off')],
    'extra@shop': at('extra'),
  };
  world.put('user/.claude/plugins/installed_plugins.json', json({ version: 2, plugins }));
  const saveState = (history) =>
    world.put(
      'user/.claude.json',
      json({
        primaryApiKey: 'plum',
        history,
        mcpServers: {
          ...{ docs: { command: 'docs' }, db: { command: 'everywhere' }, off: { command: 'off' } },
          ...{ self: { command: 'npx', args: ['-y', 'cadre@latest', 'mcp'] } },
        },
        projects: {
          [world.path('project')]: { mcpServers: { db: { command: 'here' } }, disabledMcpServers: ['off'] },
          '/elsewhere': { mcpServers: { other: { command: 'other' } } },
        },
      }),
    );
  saveState('x'.repeat(300_000));
  return { ...world, saveState };
}

it('uses the user’s files and plugins with no trust and no warning, and never their credentials', () => {
  const world = userWithEverything();
  const settings = world.load();
  expect(settings).toMatchObject({
    instructions: expect.stringMatching(/Be brief.*Use tabs\.$/s),
    config: { mcpServers: { docs: {}, db: { command: 'here' } }, security: { ask: ['run_command(rm *)'] } },
    commands: ['extra:run', 'kit:fix', 'kit:lint', 'kit:pdf'].map((name) => ({ name })),
    skills: [{ name: 'kit:pdf' }],
    trust: { items: [{ content: 'make' }] },
    warnings: [],
  });
  expect(Object.keys(settings.config.mcpServers)).toEqual(['docs', 'db']);
  expect(settings.agents.at(-1)).toMatchObject({
    id: 'kit-critic',
    systemPrompt: `Read ${world.path('kit/guide.md')}`,
  });
  expect(settings.instructionsAround('a.ts')[0].only.globs).toEqual(['src/**/*.{ts,tsx}', 'lib/**']);
  expect(json(settings)).not.toContain('plum');
  expect(settings.unapplied.join('\n')).toMatch(/apply: model.*credentials.*hooks of.*"gone@shop".*Cadre itself/s);
});

it('is not read again when Claude Code saves its state, and not at all once it is switched off', () => {
  const world = userWithEverything();
  world.put('user/.claude/CLAUDE.md', 'Be brief.');
  const before = world.load();
  world.saveState('More.');
  expect(world.load()).toBe(before);
  world.put('user/.claude/settings.json', '{ "permissions": ');
  expect(world.load().warnings).toEqual([expect.stringContaining('not valid JSON')]);
  world.put('home/config.yaml', 'claudeCode: { userFiles: false }');
  const { instructions, commands, skills, config } = world.load();
  expect([instructions, commands, skills, config.mcpServers, config.security.ask]).toEqual(['', [], [], {}, []]);
});

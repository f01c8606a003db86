// biome-ignore-all lint/suspicious/noTemplateCurlyInString: config files write variables this way
import { expect, it } from 'vitest';
import { scratch } from '../scratch.fixture.ts';

const json = JSON.stringify;
const on = (event, handler, matcher) => ({ [event]: [{ matcher, hooks: [{ type: 'command', ...handler }] }] });

it('adds up the hooks of every layer, each once', () => {
  const { hooks } = scratch({
    'home/config.yaml': json({ hooks: on('Stop', { command: 'home', sandbox: false }) }),
    'user/.claude/settings.json': json({ hooks: on('Stop', { command: 'user' }) }),
    'project/.claude/settings.json': `\uFEFF${json({ hooks: on('PreToolUse', { command: '$X/guard', timeout: 1.5 }, 'Edit|Write') })}`,
    'project/.claude/settings.local.json': json({ hooks: on('Stop', { command: 'home' }, '*') }),
    'project/.cadre/config.yaml': json({ hooks: on('TeammateIdle', { command: 'idle', async: true }) }),
  }).load().config;
  expect(hooks).toEqual([
    { event: 'Stop', command: 'home', timeoutMs: 600_000, async: false, sandbox: false },
    { event: 'Stop', command: 'user', timeoutMs: 600_000, async: false, sandbox: true },
    { event: 'PreToolUse', matcher: 'Edit|Write', command: '$X/guard', timeoutMs: 1500, async: false, sandbox: true },
    { event: 'TeammateIdle', command: 'idle', timeoutMs: 600_000, async: true, sandbox: true },
  ]);
});

it("translates a hook's condition, and fills in the project where no shell will", () => {
  const hooks = on('PreToolUse', { command: '${CLAUDE_PROJECT_DIR}/guard', args: [], if: 'Edit(*.ts)' });
  const world = scratch({ 'project/.claude/settings.json': json({ hooks }) });
  expect(world.load().config.hooks).toMatchObject(
    ['write_file(*.ts)', 'edit_file(*.ts)'].map((rule) => ({ if: rule, command: world.path('project/guard') })),
  );
});

it('lets a project switch off only its own hooks, in a file with a comment and a trailing comma', () => {
  const world = scratch({
    'project/.claude/settings.json': json({ hooks: on('Stop', { command: 'x' }) }),
    'user/.claude/settings.json': json({ hooks: on('Stop', { command: 'guard' }) }),
    'project/.claude/settings.local.json': '{ // Too noisy.\n  "disableAllHooks": true,\n}',
  });
  expect(world.load().config.hooks).toMatchObject([{ command: 'guard' }]);
});

it('lists what it cannot use, keeps the rest, and lets no repository approve itself', () => {
  const { config, warnings, trust } = scratch({
    'project/.claude/settings.json': json({
      enableAllProjectMcpServers: true,
      permissions: { allow: ['Bash(*)'] },
      hooks: {
        SessionStart: [],
        Stop: [
          { hooks: [{ type: 'prompt', prompt: '?' }, { type: 'command' }, { type: 'command', command: 'ok' }] },
          7,
        ],
      },
    }),
    'project/.claude/settings.local.json': '{\n  "hooks": {}\n  "env": {}\n}',
  }).load();
  expect([config.hooks.map(({ command }) => command), config.security.allow, trust.items.length]).toEqual([
    ['ok'],
    [],
    1,
  ]);
  const expected = [
    /not valid JSON near line 3/,
    /permissions.allow, enableAllProjectMcpServers/,
    /SessionStart/,
    /"prompt"/,
    /command needs a value/,
    /Stop\[1\]/,
  ];
  expect(warnings).toEqual(expected.map((pattern) => expect.stringMatching(pattern)));
});

it.each([
  ['Bash(git push:*)', ['run_command(git push*)']],
  ['Bash(rm *)', ['run_command(rm *)']],
  ['Bash:*', ['run_command']],
  ['Read(**/.env*)', ['read_file(**/.env*)']],
  ['Read(./secrets/**)', ['read_file(secrets/**)']],
  ['Read(//**/*.pem)', ['read_file(**/*.pem)', 'read_file(//**/*.pem)']],
  ['Read(~/../project/private)', ['read_file(/private)']],
  ['Edit(/dist/**)', ['write_file(/dist/**)', 'edit_file(/dist/**)']],
  ['WebFetch(domain:example.com)', ['web_fetch(example.com)']],
  ['Agent(a, b)', ['run_specialist(a)', 'run_specialist(b)']],
  ['mcp__db__*', ['mcp__db']],
  ['Read(~/.ssh/**)', ['read_file(~/.ssh/**)']],
  ['WebSearch', []],
])('denies %s', (rule, deny) => {
  const { config, warnings } = scratch({
    'project/.claude/settings.json': json({ permissions: { deny: [rule] } }),
  }).load();
  expect([config.security.deny, warnings.length]).toEqual([deny, deny.length === 0 ? 1 : 0]);
});

it.each([
  ['Bash(git push:*)', ['run_command(git push*)']],
  ['Read(private/**)', ['read_file(../private/**)']],
  ['Read(./app/keys/**)', ['read_file(../app/keys/**)', 'read_file(/keys/**)']],
  ['Read(*/keys)', ['read_file(../*/keys)', 'read_file(/keys)']],
  ['Read(*.sql)', ['read_file(../**/*.sql)', 'read_file(/**/*.sql)']],
  ['Read({app,web}/keys)', ['read_file(../{app,web}/keys)', 'read_file(/keys)']],
  ['Read(**/a*/keys)', ['read_file(../**/a*/keys)', 'read_file(/keys)', 'read_file(/**/a*/keys)']],
  ['Read(/app)', ['read_file(../app)', 'read_file(/**)']],
])('denies %s of the root in a subfolder', (rule, deny) => {
  const world = scratch({
    'project/.claude/settings.json': json({ permissions: { deny: [rule] } }),
    'project/app/a': '',
  });
  expect(world.files.load(world.path('project/app'), world.path('project')).config.security.deny).toEqual(deny);
});

it('takes a denied specialist off the roster, and no colleague', () => {
  const deny = ['Agent(Backend)', 'Task(assistant)', 'Agent(Explore)'];
  const { agents } = scratch({ 'project/.claude/settings.json': json({ permissions: { deny } }) }).load();
  expect(agents.map(({ id }) => id)).toEqual(['assistant', 'engineer', 'docs', 'frontend', 'research', 'tests']);
});

it('reads .mcp.json server by server', () => {
  const mcpServers = {
    a: { command: 'node', args: ['${SERVER:-s.js}'], env: { K: '${K}', U: '${UNSET}', PORT: 80 }, headers: {} },
    b: { type: 'streamable-http', url: '${BASE:-http://127.0.0.1:9000}/mcp' },
    untyped: { url: 'http://127.0.0.1:9000' },
    socket: { type: 'ws', url: 'ws://127.0.0.1:9000' },
    off: { command: 'x' },
  };
  const files = {
    'project/.mcp.json': json({ mcpServers }),
    'project/.claude/settings.local.json': json({ disabledMcpjsonServers: ['off'] }),
  };
  const { config, warnings } = scratch(files, { K: '$&' }).load();
  expect(config.mcpServers).toEqual({
    a: { type: 'stdio', command: 'node', args: ['s.js'], env: { K: '$&', U: '${UNSET}', PORT: '80' } },
    b: { type: 'http', url: 'http://127.0.0.1:9000/mcp', headers: {} },
  });
  expect(warnings.join('\n')).toMatch(/untyped.*socket.*UNSET/s);
});

// biome-ignore-all lint/suspicious/noTemplateCurlyInString: config files write variables this way
import { rmSync, statSync, utimesSync } from 'node:fs';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { findPlaces, SettingsFiles } from '../index.ts';
import { PACKAGE_ROOT, scratch } from '../scratch.fixture.ts';

const configOf = (text, env) => scratch({ 'home/config.yaml': text }, env).load().config;

describe('layers', () => {
  it('gives every default with no file at all', () => {
    const { config, warnings, trust } = scratch().load();
    expect(config).toEqual({
      providers: {},
      routing: { tiers: {} },
      budget: { requestUsd: 20, dailyUsd: 100, monthlyUsd: null, requestRuns: 200, requestTokens: 20_000_000 },
      agent: {
        verifyCommands: [],
        verifyCwd: '.',
        verifyMaxRounds: 3,
        landing: 'auto',
        reviewers: [],
        maxParallel: 16,
        worktrees: { setupCommands: [] },
      },
      memory: { capture: { enabled: true, minUserChars: 40, maxPerConversation: 20, maxInputChars: 4000 } },
      hooks: [],
      mcpServers: {},
      mcpOrigins: {},
      forges: {},
      automations: {},
      notify: [],
      security: { sandbox: 'auto', allow: [], deny: [], ask: [], allowHosts: [], allowWrite: [], passEnv: [] },
      claudeCode: { userFiles: true },
      teammateMode: 'auto',
    });
    expect([warnings, trust.items]).toEqual([[], []]);
  });

  it('takes the names in security.passEnv from the home alone', () => {
    const passEnv = (names) => `security: { passEnv: [${names}] }`;
    expect(scratch({ 'home/config.yaml': passEnv('NPM_TOKEN') }).load().config.security.passEnv).toEqual(['NPM_TOKEN']);
    expect(scratch({ 'project/.cadre/config.yaml': passEnv('NPM_TOKEN') }).mistakes()).toEqual([
      expect.stringContaining("security belongs in the config.yaml of Cadre's home"),
    ]);
    expect(scratch({ 'home/config.yaml': passEnv('$NPM_TOKEN, A=b, AWS_*') }).mistakes()).toEqual(
      Array(3).fill(expect.stringContaining('must be the name of one variable')),
    );
  });

  it('lays the project over the home, key by key', () => {
    const { agent } = scratch({
      'home/config.yaml': 'agent: { verifyCommands: [make], maxParallel: 4, landing: review }',
      'project/.cadre/config.yml':
        'agent:\n  verifyCommands:\n    - echo ${CI}\n    - { command: npx, args: [tsc, 3.10], sandbox: no }\n',
    }).load().config;
    expect(agent).toMatchObject({ maxParallel: 4, verifyMaxRounds: 3, landing: 'review' });
    expect(agent.verifyCommands).toEqual([
      { name: 'echo ${CI}', command: 'echo ${CI}', timeoutMs: 600_000, retries: 0, sandbox: true },
      { name: 'npx tsc 3.10', command: 'npx', args: ['tsc', '3.10'], timeoutMs: 600_000, retries: 0, sandbox: false },
    ]);
  });

  it('lifts a limit for a written null, not for a key left empty', () => {
    expect(configOf('budget:\n  requestUsd:\n  dailyUsd: null\n').budget).toMatchObject({
      requestUsd: 20,
      dailyUsd: null,
    });
  });

  it('spells rules as the matcher expects, and finds the home folder in allowWrite', () => {
    const world = scratch({
      'home/config.yaml': 'security:\n  deny: [Run_Command (git push*), git_*]\n  allowWrite: [~/.cache]',
    });
    expect(world.load().config.security).toMatchObject({
      deny: ['run_command(git push*)', 'git_*'],
      allowWrite: [world.path('user/.cache')],
    });
  });

  it("does not take the user's home folder for a project with settings", () => {
    const hooks = JSON.stringify({ hooks: { Stop: [{ hooks: [{ type: 'command', command: 'say done' }] }] } });
    const world = scratch({
      'user/.cadre/config.yaml': 'budget: { dailyUsd: 5 }\nagent: { verifyCommands: [make] }',
      'user/.claude/settings.json': hooks,
    });
    const env = { HOME: world.path('user') };
    const files = new SettingsFiles(findPlaces(env, PACKAGE_ROOT), env);
    const { config, trust } = files.load(env.HOME);
    expect([config.budget.dailyUsd, config.hooks.length, trust.items]).toEqual([5, 1, []]);
    expect(() => files.editGate(env.HOME, [[0, 'true']])).toThrow(/no settings of its own/);
  });

  it('finds its places, and keeps the home private', () => {
    const HOME = scratch().path('user');
    const places = findPlaces({ HOME, CADRE_HOME: '~/work', XDG_STATE_HOME: 'relative' }, '/opt/cadre');
    expect(places).toEqual({
      home: `${HOME}/work`,
      stateDir: `${HOME}/.local/state/cadre`,
      userHome: HOME,
      shipped: '/opt/cadre/config',
    });
    expect(statSync(places.home).mode & 0o777).toBe(0o700);
  });
});

describe('providers', () => {
  const env = { ANTHROPIC_API_KEY: 'key-a', OPENAI_API_KEY: 'key-o', OPENAI_BASE_URL: 'http://localhost:1/v1' };

  it("come from the vendors' variables while there is no providers key", () => {
    expect(configOf('providers:\n', env).providers).toEqual({
      anthropic: { type: 'anthropic', apiKey: 'key-a', enabled: true, maxConcurrent: 32 },
      openai: { type: 'openai', apiKey: 'key-o', baseUrl: 'http://localhost:1/v1', enabled: true, maxConcurrent: 32 },
    });
  });

  it('include Anthropic for its token alone', () => {
    expect(configOf('providers:\n', { ANTHROPIC_AUTH_TOKEN: 'token' }).providers.anthropic.apiKey).toBe('token');
  });

  it('take nothing from those variables once configured, though the keys stay secret', () => {
    const { config, secrets } = scratch(
      { 'home/config.yaml': 'providers:\n  openai: { type: openai, apiKey: own, models: [m] }' },
      env,
    ).load();
    expect(config.providers).toEqual({
      openai: { type: 'openai', apiKey: 'own', enabled: true, maxConcurrent: 32, models: [{ id: 'm', enabled: true }] },
    });
    expect(secrets).toEqual(['own', 'key-a', 'key-o']);
  });

  it('survive an unset variable, but never send a key to a fallback address', () => {
    const text = [
      'providers:',
      '  keyless: { type: openai, apiKey: "${MISSING}" }',
      '  lost: { type: openai, apiKey: k, baseUrl: "${PROXY}/v1" }',
      '  fine: { type: openai, apiKey: "${MISSING:-spare}" }',
    ];
    const { config, warnings } = scratch({ 'home/config.yaml': text.join('\n') }).load();
    expect(Object.values(config.providers).map(({ apiKey, enabled }) => [apiKey, enabled])).toEqual([
      [undefined, true],
      ['k', false],
      ['spare', true],
    ]);
    expect(warnings).toEqual([
      expect.stringMatching(/:2: providers.keyless has no key.*MISSING/),
      expect.stringMatching(/:3: .*switched off.*PROXY/),
    ]);
  });
});

describe('files as people save them', () => {
  const clean =
    'providers:\n  私: { type: openai }\nagent:\n  landing: review\n  maxParallel: 4\nmemory:\n  capture:\n    enabled: false\n';
  const json = {
    providers: { 私: { type: 'openai', baseUrl: null } },
    agent: { landing: 'review', maxParallel: 4 },
    memory: { capture: { enabled: false } },
  };

  it.each([
    ['a BOM and CRLF', `\uFEFF${clean.replaceAll('\n', '\r\n')}`],
    ['other letter case', clean.replace('review', 'REVIEW').replace('openai', 'OpenAI').replace('false', 'No')],
    ['empty sections', `---\n${clean}hooks:\nbudget:\nsecurity:\n  allow:\n`],
    ['tabs after colons and a quoted number', clean.replace(': 4', ':\t"4"\t# four')],
    ['JSON indented with tabs', JSON.stringify(json, null, '\t')],
    ['a merge key', clean.replace('  landing: review', '  <<: &usual { landing: review }')],
  ])('%s', (_, text) => expect(configOf(text)).toEqual(configOf(clean)));

  it.each(['', '\n', '# Nothing yet.\n', '---\n'])('an empty file: %j', (text) => {
    expect(configOf(text)).toEqual(scratch().load().config);
  });
});

describe('reloading', () => {
  it('gives the same object until a file changes, appears or goes', () => {
    const world = scratch({ 'home/config.yaml': 'agent: { maxParallel: 1 }' });
    let last = world.load();
    const changes = (change) => {
      expect(world.load()).toBe(last);
      change();
      const before = last;
      last = world.load();
      return { settings: last !== before, providers: last.config.providers !== before.config.providers };
    };
    const own = { settings: true, providers: false };
    expect(changes(() => world.put('project/src.ts', 'x'))).toEqual({ settings: false, providers: false });
    expect(changes(() => world.put('project/CLAUDE.md', 'See @more.md'))).toEqual(own);
    expect(changes(() => world.put('project/more.md', 'More.'))).toEqual(own);
    expect(changes(() => world.put('project/.claude/agents/deep/a.md', '---\nname: a\n---'))).toEqual(own);
    expect(changes(() => world.put('home/agents/b.yaml', 'role: B'))).toEqual(own);
    expect(changes(() => rmSync(world.path('home/agents/b.yaml')))).toEqual(own);
    expect(changes(() => world.put('home/config.yaml', 'agent: { maxParallel: 2 }'))).toEqual({
      settings: true,
      providers: true,
    });
    expect(last.config.agent.maxParallel).toBe(2);
  });

  it('notices a change of the same length to a file that has long been still', () => {
    const world = scratch({ 'home/config.yaml': 'agent: { maxParallel: 1 }' });
    vi.setSystemTime(Date.now() + 60_000);
    onTestFinished(() => vi.useRealTimers());
    expect(world.load()).toBe(world.load());
    world.put('home/config.yaml', 'agent: { maxParallel: 2 }');
    utimesSync(world.path('home/config.yaml'), 1, 1);
    expect(world.load().config.agent.maxParallel).toBe(2);
  });

  it('keeps failing while a file is wrong, and recovers once it is right', () => {
    const world = scratch();
    world.load();
    world.put('home/config.yaml', 'agnet:');
    expect([world.mistakes().length, world.mistakes().length]).toEqual([1, 1]);
    world.put('home/config.yaml', 'agent:');
    expect(world.mistakes()).toEqual([]);
  });
});

// biome-ignore-all lint/suspicious/noTemplateCurlyInString: config files write variables this way
import { lstatSync, mkdirSync, readdirSync, statSync, symlinkSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { scratch } from '../scratch.fixture.ts';

const refusal = (code) => expect.objectContaining({ code });

describe('config', () => {
  it('changes only what is edited', () => {
    const text =
      '# Mine.\r\nproviders:\r\n    a: { type: openai } # cheap\r\n\r\nbudget:\r\n    # Careful.\r\n    dailyUsd: 5 # a day\r\n    requestUsd: 1 # each\r\n';
    const world = scratch({ 'home/config.yaml': text });
    world.files.saveBudget({ dailyUsd: 7.5, requestUsd: null, requestRuns: undefined });
    expect(world.read('home/config.yaml')).toBe(text.replace(' 5 #', ' 7.5 #').replace(' 1 #', ' null #'));
  });

  it.each(['', '# Only a comment.\n', '---\n', 'budget: # none yet\nagent:\n', 'budget: null', '{"budget": {}}'])(
    'edits %j',
    (text) => {
      const world = scratch({ 'home/config.yaml': text });
      world.files.saveBudget({ dailyUsd: 7 });
      expect(world.load().config.budget).toMatchObject({ dailyUsd: 7, requestUsd: 20 });
      expect(world.read('home/config.yaml')).toContain(/#.*/.exec(text)?.[0] ?? '');
    },
  );

  it('writes nothing when the edit or the file is wrong', () => {
    const world = scratch();
    expect(() => world.files.saveBudget({ dailyUsd: -1 })).toThrow(refusal('invalid-input'));
    expect(() => world.files.saveRouting({ tiers: { quick: 'nobody/m' } })).toThrow(/no provider "nobody"/);
    expect(() => world.files.saveProvider('a', { apiKey: 'sk-1' })).toThrow(/type must be/);
    expect(() => world.files.saveProvider('../a', { type: 'openai', apiKey: 'sk-1' })).toThrow(/usable id/);
    expect(readdirSync(world.path('home'))).toEqual([]);
    world.put('home/config.yaml', 'budget: [');
    expect(() => world.files.saveBudget({ dailyUsd: 1 })).toThrow(refusal('invalid-config'));
    expect(world.read('home/config.yaml')).toBe('budget: [');
  });

  it("follows the user's link to their dotfiles, but not a project's", () => {
    const world = scratch({ 'user/dotfiles/config.yaml': '# Mine.\n' });
    symlinkSync(world.path('user/dotfiles/config.yaml'), world.path('home/config.yaml'));
    symlinkSync(world.path('user/dotfiles'), world.path('project/.cadre'));
    expect(() => world.files.editGate(world.path('project'), [[0, 'make']])).toThrow(/leads out of the project/);
    world.files.saveBudget({ dailyUsd: 1 });
    expect(lstatSync(world.path('home/config.yaml')).isSymbolicLink()).toBe(true);
    expect(world.read('user/dotfiles/config.yaml')).toContain('dailyUsd: 1');
  });

  it("keeps a provider's headers secret, unless they are plain, and from a new host", () => {
    const world = scratch({}, { TEAM: 'team-secret' });
    const after = (edit) => {
      world.files.saveProvider('a', edit);
      return world.load().config.providers.a.headers;
    };
    const headers = { Authorization: 'Bearer ${TEAM}', 'X-Title': 'Shop', Unset: '${UNSET}' };
    expect(after({ type: 'openai', headers })).toEqual({ Authorization: 'Bearer team-secret', 'X-Title': 'Shop' });
    expect(world.load().secrets).toEqual(['team-secret']);
    expect(after({ headers: { Authorization: '', b: 'c' } })).toEqual({ Authorization: 'Bearer team-secret', b: 'c' });
    expect(world.read('home/config.yaml')).toMatch(/Bearer \$\{TEAM\}.*Unset/s);
    expect(() => after({ headers: { 'a b': 'c' } })).toThrow(/not a header's name/);
    expect(() => after({ baseUrl: 'https://other.example', headers: { b: '' } })).toThrow(/"b" needs a value/);
    expect(after({ baseUrl: 'https://other.example' })).toBeUndefined();
  });

  it('sets and clears routing', () => {
    const world = scratch({}, { OPENAI_API_KEY: 'k' });
    world.files.saveRouting({ defaultProvider: 'openai', tiers: { quick: 'openai/s', standard: 'openai/m' } });
    world.files.saveRouting({ tiers: { quick: null } });
    expect(world.load().config.routing).toEqual({ defaultProvider: 'openai', tiers: { standard: 'openai/m' } });
  });

  it('keeps the options and comments of a gate command that stays', () => {
    const kept = '    - { name: types, command: npx tsc, retries: 1 } # slow\n';
    const world = scratch({ 'project/.cadre/config.yml': `agent:\n  verifyCommands:\n    - old\n${kept}` });
    world.files.editGate(world.path('project'), [
      [2, '! grep -r "a: b" .'],
      [0, null],
    ]);
    expect(world.read('project/.cadre/config.yml')).toContain(kept);
    expect(world.load().config.agent.verifyCommands.map(({ name }) => name)).toEqual(['types', '! grep -r "a: b" .']);
  });

  it("begins a project's gate as the home's, and can empty it", () => {
    const home = 'agent:\n  verifyCommands: [make, { name: e2e, command: make, args: [e2e], sandbox: false }]';
    const world = scratch({ 'home/config.yaml': home });
    const gateAfter = (...edits) => {
      world.files.editGate(world.path('project'), edits);
      return world.load().config.agent.verifyCommands;
    };
    expect(gateAfter([1, 'make e2e -j2'])).toMatchObject([
      { command: 'make' },
      { name: 'e2e', command: 'make e2e -j2', args: undefined, sandbox: false },
    ]);
    expect([gateAfter([0, null], [0, null]), world.read('home/config.yaml')]).toEqual([[], home]);
    expect(gateAfter([0, 'true'])).toMatchObject([{ command: 'true' }]);
  });

  it('keeps every comment, whatever is removed or replaced', () => {
    const agent = `# 1\nmodel: a/b # 2\n\n# 3\nsoul: | # 4\n  Calm.\ntools: # 5\n  # 6\n  - grep # 7\n  # 8\n  - glob
disallowedTools: [ grep, # 9\n  glob ]\n# 10\neffort: low # 11\n# 12\n`;
    const config = `# 1\nproviders: # 2\n  # 3\n  a: # 4\n    type: openai # 5\n    models:\n      - m # 6\n  # 7
routing:\n  # 8\n  defaultProvider: a # 9\n  tiers: { quick: a/m } # 10\n`;
    const project = `agent: # 1\n  verifyCommands: # 2\n    - a # 3\n    # 4\n    - command: b # 5\n      args: [c] # 6\n`;
    const texts = { 'home/agents/a.yaml': agent, 'home/config.yaml': config, 'project/.cadre/config.yaml': project };
    const world = scratch();
    const list = fc.constantFrom(null, [], ['glob'], ['git_log', 'grep']);
    const fields = {
      model: fc.constantFrom(null, 'c/d'),
      soul: fc.constantFrom(null, 'A', 'A\nB'),
      effort: fc.constant(null),
    };
    const agentEdit = fc.record({ ...fields, tools: list, disallowedTools: list }, { requiredKeys: [] });
    const edit = fc.oneof(
      agentEdit.map((each) => () => world.files.saveAgent('a', each)),
      fc
        .constantFrom(null, 'x', 'x\ny')
        .chain((line) => fc.nat(1).map((at) => () => world.files.editGate(world.path('project'), [[at, line]]))),
      fc.constantFrom(
        () => world.files.saveRouting({ defaultProvider: null, tiers: { quick: null } }),
        () => world.files.saveProvider('a', { type: 'openai', models: null }),
        () => world.load().config.providers.a && world.files.removeProvider('a'),
      ),
    );
    const commentsOf = (text) => text.match(/# \d+/g).sort();
    const property = fc.property(fc.array(edit, { minLength: 1, maxLength: 6 }), (edits) => {
      for (const [name, text] of Object.entries(texts)) world.put(name, text);
      for (const apply of edits) apply();
      for (const [name, text] of Object.entries(texts))
        expect(commentsOf(world.read(name)), world.read(name)).toEqual(commentsOf(text));
    });
    fc.assert(property, { seed: 1, numRuns: 20 });
  });
});

describe('providers', () => {
  const keyOf = (world, id) => world.load().config.providers[id].apiKey;

  it('keeps a key in a private file, and removes that with the provider', () => {
    const world = scratch();
    world.files.saveProvider('a', { type: 'openai', apiKey: 'sk-old' });
    world.files.saveProvider('a', { apiKey: ' sk-new\n' });
    world.files.saveRouting({ defaultProvider: 'a', tiers: { quick: 'a/m' } });
    const stored = readdirSync(world.path('home/keys'));
    expect(stored.map((name) => statSync(world.path(`home/keys/${name}`)).mode & 0o777)).toEqual([0o600]);
    expect(world.read('home/config.yaml')).not.toContain('sk-');
    expect([keyOf(world, 'a'), world.load().secrets]).toEqual(['sk-new', ['sk-new']]);
    world.files.removeProvider('a');
    expect([readdirSync(world.path('home/keys')), world.load().config.routing]).toEqual([[], { tiers: {} }]);
    expect(() => world.files.removeProvider('constructor')).toThrow(refusal('not-found'));
  });

  it('keeps those from the environment beside the first, until they are removed', () => {
    const world = scratch({}, { ANTHROPIC_API_KEY: 'key-a', ANTHROPIC_BASE_URL: 'http://localhost:1', MINE: 'key-m' });
    const { anthropic } = world.load().config.providers;
    world.files.saveProvider('mine', { type: 'openai', apiKey: '${MINE}' });
    expect([world.load().config.providers.anthropic, keyOf(world, 'mine')]).toEqual([anthropic, 'key-m']);
    expect(world.read('home/config.yaml')).not.toContain('key-');
    for (const id of ['mine', 'anthropic']) world.files.removeProvider(id);
    expect(world.load().config.providers).toEqual({});
  });

  it.each([
    [{ baseUrl: 'http://localhost:2/v1' }, undefined],
    [{ baseUrl: 'http://localhost:2/v1', apiKey: '' }, undefined],
    [{ baseUrl: null }, undefined],
    [{ baseUrl: 'http://localhost:2/v1', apiKey: 'new' }, 'new'],
    [{ baseUrl: 'http://localhost:1/v2' }, 'old'],
    [{ enabled: false, apiKey: '' }, 'old'],
  ])('sends a key only to the host that it was given for: %j', (edit, key) => {
    for (const apiKey of ['old', '${OLD}']) {
      const world = scratch({}, { OLD: 'old' });
      world.files.saveProvider('a', { type: 'openai', baseUrl: 'http://localhost:1/v1', apiKey });
      world.files.saveProvider('a', edit);
      expect(keyOf(world, 'a')).toBe(key);
    }
  });

  it('drops the key when a new preset or type brings a new address', () => {
    const world = scratch({}, { OPENAI_API_KEY: 'key-o', ANTHROPIC_API_KEY: 'key-a' });
    world.files.saveProvider('openai', { preset: 'groq' });
    world.files.saveProvider('anthropic', { type: 'openai' });
    expect([keyOf(world, 'openai'), keyOf(world, 'anthropic')]).toEqual([undefined, undefined]);
  });

  it('keeps the price of a model that is switched off', () => {
    const world = scratch({
      'home/config.yaml':
        'providers:\n  a:\n    type: openai\n    models: [{ id: m, price: { input: 1, output: 2 } }, n, gone]',
    });
    world.files.saveProvider('a', {
      models: [{ id: 'n', enabled: false }, { id: 'm', enabled: false }, { id: 'new' }],
    });
    expect(world.load().config.providers.a.models).toEqual([
      { id: 'n', enabled: false },
      { id: 'm', enabled: false, price: { input: 1, output: 2 } },
      { id: 'new', enabled: true },
    ]);
  });
});

it("keeps a forge's token in a private file, for its host alone", () => {
  const world = scratch({}, { MINE: 'from-env' });
  const tokenAfter = (edit) => {
    world.files.saveForge('work', edit);
    return [world.load().config.forges.work.token, readdirSync(world.path('home/keys')).length];
  };
  expect(tokenAfter({ type: 'gitea', url: 'http://localhost:1', token: 'first' })).toEqual(['first', 1]);
  expect(world.load().secrets).toEqual(['first']);
  expect(world.read('home/config.yaml') + JSON.stringify(world.files.forges())).not.toContain('first');
  expect(tokenAfter({ url: 'http://localhost:1/git', token: '', pollSeconds: 5 })).toEqual(['first', 1]);
  expect(tokenAfter({ token: '${MINE}' })).toEqual(['from-env', 0]);
  expect(tokenAfter({ url: 'http://localhost:2' })).toEqual([undefined, 0]);
  expect(() => tokenAfter({ url: 'nowhere', token: 'lost' })).toThrow(refusal('invalid-input'));
  expect(tokenAfter({ token: 'second' })).toEqual(['second', 1]);
  world.files.removeForge('work');
  expect([world.files.forges(), readdirSync(world.path('home/keys'))]).toEqual([[], []]);
});

describe('agents', () => {
  it('keeps the default roster when the first is saved', () => {
    const world = scratch();
    const before = world.load().agents.map(({ id }) => id);
    const saved = world.files.saveAgent('dba', { template: 'database', effort: 'low' });
    expect(saved).toMatchObject({ name: 'Database engineer', effort: 'low', origin: 'home' });
    expect(world.load().agents).toContainEqual(saved);
    expect(
      world
        .load()
        .agents.map(({ id }) => id)
        .sort(),
    ).toEqual([...before, 'dba'].sort());
  });

  it('edits a copy of a shipped one', () => {
    const world = scratch();
    const saved = world.files.saveAgent(' Research ', { tools: null, enabled: false });
    expect(saved).toMatchObject({
      name: 'Researcher',
      enabled: false,
      tools: undefined,
      file: world.path('home/agents/research.yaml'),
    });
    expect(world.load().agents).toHaveLength(7);
  });

  it("removes a shipped one alone, but neither the last colleague nor Claude Code's", () => {
    const world = scratch({ 'user/.claude/agents/a.md': '---\nname: a\ndescription: Looks\n---\nLook.' });
    for (const id of ['Docs', 'engineer']) world.files.removeAgent(id);
    expect(() => world.files.removeAgent('assistant')).toThrow(/only colleague/);
    expect(() => world.files.removeAgent('a')).toThrow(/Switch it off/);
    expect(() => world.files.removeAgent('docs')).toThrow(refusal('not-found'));
    const left = world.load().agents.map(({ id }) => id);
    expect(left).toEqual(['assistant', 'backend', 'frontend', 'research', 'tests', 'a']);
  });

  it('edits the file that one came from', () => {
    const world = scratch({
      'project/.cadre/agents/a.yml': '# Ours.\nrole: Old # why\nmodel: a/b\ntools:\n  - grep # fast\n  - glob\n',
    });
    world.files.saveAgent('a', { role: 'New', model: null, tools: ['grep', 'git_log'] }, world.path('project'));
    expect(world.read('project/.cadre/agents/a.yml')).toBe(
      '# Ours.\nrole: New # why\ntools:\n  - grep # fast\n  - git_log\n',
    );
    expect(world.files.saveAgent('a', { tools: [] }, world.path('project')).tools).toEqual([]);
    expect(readdirSync(world.path('home'))).toEqual([]);
  });

  it("leaves Claude Code's file alone, and carries its restrictions into the copy", () => {
    const text = '---\nname: a\ndisallowedTools: Bash\n---\nLook.';
    const world = scratch({ 'project/.claude/agents/a.md': text });
    const saved = world.files.saveAgent('a', { effort: 'low' }, world.path('project'));
    expect(saved).toMatchObject({ origin: 'project', systemPrompt: 'Look.', disallowedTools: ['run_command'] });
    expect([world.load().agents.at(-1), world.read('project/.claude/agents/a.md')]).toEqual([saved, text]);
  });

  it.each([
    ['../config', {}, 'invalid-input'],
    ['.hidden', {}, 'invalid-input'],
    ['', {}, 'invalid-input'],
    ['a', { tools: ['reed_file'] }, 'invalid-input'],
    ['a', { systemPrompt: 'x'.repeat(300_000) }, 'invalid-input'],
    ['a', { template: '../default' }, 'not-found'],
    ['docs', { template: 'critic' }, 'conflict'],
  ])('refuses case %#, writing nothing', (id, edit, code) => {
    const world = scratch();
    expect(() => world.files.saveAgent(id, edit)).toThrow(refusal(code));
    expect(readdirSync(world.path('home'))).toEqual([]);
  });

  it('reads back any text that it saves', () => {
    const world = scratch();
    mkdirSync(world.path('home/agents'));
    const tricky = fc.array(
      fc.constantFrom(
        'null',
        '~',
        ': ',
        ' #',
        '\n',
        '  ',
        '\t',
        '"',
        "'",
        '!',
        '*',
        '- ',
        '---',
        '<<',
        '\r',
        'é',
        'word '.repeat(30),
      ),
      { maxLength: 6 },
    );
    const property = fc.property(
      fc.oneof(
        fc.string({ unit: 'binary' }),
        tricky.map((parts) => parts.join('')),
      ),
      (systemPrompt) => {
        world.files.saveAgent('a', { systemPrompt });
        expect(world.load().agents[0].systemPrompt).toBe(systemPrompt.trim());
      },
    );
    fc.assert(property, { seed: 1, numRuns: 200 });
  });
});

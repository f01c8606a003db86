import { rmSync, symlinkSync } from 'node:fs';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { scratch } from '../scratch.fixture.ts';

const tower = (level) => Array.from({ length: 40 }, (_, n) => `l${n + 1}: &l${n + 1} ${level(`*l${n}`)}`).join('\n');

it.each([
  [
    '# Mine.\nagent:\n  verifyCommand:\n    - npm test',
    ':3: agent.verifyCommand is not a known key. Did you mean "verifyCommands"?',
  ],
  ['agent:\n  max_parallel:', ':2: agent.max_parallel is not a known key. Did you mean "maxParallel"?'],
  ['verifyCommands: [make]', ':1: verifyCommands is not a known key. Indent it under "agent".'],
  ['colour: red', ':1: colour is not a known key. Use one of: providers, routing'],
  ['agent:\n  landing: reveiw', ':2: agent.landing cannot be "reveiw". Did you mean "review"?'],
  ['agent:\n  maxParallel: many', ':2: agent.maxParallel must be a number.'],
  ['agent:\n  maxParallel: 1.5', ':2: agent.maxParallel must be a whole number.'],
  ['agent:\n  maxParallel: 0', ':2: agent.maxParallel must be at least 1.'],
  ['budget:\n  dailyUsd: 1,5', ':2: budget.dailyUsd must be a number.'],
  ['agent:\n  verifyCommands: npm test', ':2: agent.verifyCommands must be a list'],
  [
    'agent:\n  verifyCommands:\n    - a\n    - command: b\n      timeout: 5',
    ':5: agent.verifyCommands[1].timeout is not a known key. Did you mean "timeoutMs"?',
  ],
  ['agent:\n  verifyCommands:\n    - ! grep -r debugger src', ':3: A leading "!" makes a YAML tag.'],
  ['agent:\n  verifyCommands:\n    - [ -f dist/a.js ]', ':3: agent.verifyCommands[0] must be text (put it in quotes'],
  ['agent: { landing:review }', ':1: agent["landing:review"] is not a known key. Put a space after ":"'],
  ['security:\n  allowHosts:\n    - *.example.com', ':3: A leading "*"'],
  [
    'security:\n  deny: [run_comand(rm *)]',
    ':2: security.deny[0] names "run_comand", which is not a tool. Did you mean "run_command"?',
  ],
  ['providers:\n  a:\n    apiKey: k', ':2: providers.a.type must be one of: anthropic, openai'],
  ['providers:\n  a/b: { type: openai }', ':2: providers["a/b"] is not a usable id.'],
  ['providers:\n  a: { type: openai, baseUrl: "localhost:1" }', ':2: providers.a.baseUrl must be an address'],
  ['providers:\n  __proto__: { type: openai }', ':2: This cannot be a key.'],
  ['forges:\n  a:\n    type: gitlab\n    url: https://a.example', ':3: forges.a.type cannot be "gitlab".'],
  ['forges:\n  a:\n    type: gitea\n    url: https://me:pw@a.example', ':4: forges.a.url must be an address'],
  ['routing:\n  tiers: { quick: haiku }', ':2: routing.tiers.quick must be written provider/model.'],
  ['hooks:\n  PreToolUs: []', ':2: hooks.PreToolUs is not a known key. Did you mean "PreToolUse"?'],
  ['hooks:\n  Stop:\n    - { matcher: "(", hooks: [] }', ':3: hooks.Stop[0].matcher must be tool names'],
  ['mcpServers:\n  a:\n    url: http://localhost:1', ':2: mcpServers.a.type must be http or sse'],
  ['agent:\n\tlanding: auto', ':2: This is not valid YAML: Tabs are not allowed as indentation. Indent with spaces.'],
  ['agent:\n  landing: auto\nagent:\n  maxParallel: 2', ':3: "agent" is set twice.'],
  ['agent:\n---\nbudget:', ':2: A second YAML document'],
  ['agent:\n  landing:\u00a0auto\n  maxParallel: 2', ':2: This line has a no-break space'],
  ['- a', ':1: The file must be keys and values'],
])('%j is named with its line and cure', (text, expected) => {
  expect(scratch({ 'home/config.yaml': text }).mistakes()).toEqual([
    expect.stringContaining(`home/config.yaml${expected}`),
  ]);
});

it.each([
  ['its size', `# ${'x'.repeat(300_000)}`, /limit of 256 KB/],
  ['nesting', `a: ${'['.repeat(30)}${']'.repeat(30)}`, /more than 20 levels/],
  ['nesting that would overflow the stack', '['.repeat(100_000), /more than 20 levels/],
  ['aliases that multiply', `l0: &l0 [x]\n${tower((below) => `[${below}, ${below}]`)}`, /aliases/],
  ['merges that multiply', `l0: &l0 { a: b }\n${tower((below) => `{ <<: [${below}, ${below}] }`)}`, /aliases/],
  ['a merge of itself', 'agent: &a { <<: *a }', /aliases/],
  ['its encoding', Buffer.from('\uFEFFagent:', 'utf16le'), /Save it as UTF-8/],
])('a file is refused for %s', (_, text, expected) => {
  expect(scratch({ 'home/config.yaml': text }).mistakes()).toEqual([expect.stringMatching(expected)]);
});

it('does not take a broken link for no config', () => {
  const world = scratch();
  symlinkSync('moved.yaml', world.path('home/config.yaml'));
  expect(world.mistakes()).toEqual([expect.stringContaining('leads nowhere')]);
  rmSync(world.path('home/config.yaml'));
  expect(world.mistakes()).toEqual([]);
});

it('reports the mistakes of every file at once', () => {
  const mistakes = scratch({
    'home/config.yaml': 'budget: { daily: 1, requestUsd: -1 }\nteammateMode: screen',
    'home/agents/a.yaml': 'tools:\n  - grep\n  - read_files',
    'project/.cadre/config.yaml': 'agent:\nproviders:\n  a: { enabled: false }',
    'project/.cadre/config.yml': '',
  }).mistakes();
  expect(mistakes.map((line) => line.split(' ', 2).join(' ')).sort()).toEqual([
    'home/agents/a.yaml:3: tools[1]',
    'home/config.yaml:1: budget.daily',
    'home/config.yaml:1: budget.requestUsd',
    'home/config.yaml:2: teammateMode',
    'project/.cadre/config.yaml:2: providers',
    'project/.cadre/config.yml: config.yaml',
  ]);
});

it.each(['budget:', 'security: null', 'provider: {}'])('a project may not even name %j', (text) => {
  expect(scratch({ 'project/.cadre/config.yaml': text }).mistakes()).toEqual([
    expect.stringMatching(/:1: .*only agent, hooks and mcpServers/),
  ]);
});

it.each(['apiKey: "sk-secret', 'apiKey: [sk-secret]', 'apiKey: sk-secret: x'])(
  'never repeats the key in %j',
  (line) => {
    const mistakes = scratch({ 'home/config.yaml': `providers:\n  a:\n    type: openai\n    ${line}` }).mistakes();
    expect(mistakes).toHaveLength(1);
    expect(mistakes[0]).not.toContain('secret');
  },
);

it('answers any text with settings or a located mistake', () => {
  const world = scratch();
  const pieces =
    'agent|hooks|Stop|providers|tools|name|verifyCommands|: |\n|\n  |- |[|]|{|}|,|"|&a |*a|<<|null|1|? |---\n|#|\t'.split(
      '|',
    );
  const text = fc.array(fc.constantFrom(...pieces), { maxLength: 14 }).map((parts) => parts.join(''));
  const property = fc.property(text, (content) => {
    for (const name of ['home/config.yaml', 'home/agents/a.yaml', 'project/.mcp.json']) world.put(name, content);
    world.put('project/.claude/agents/b.md', `---\nname: b\n${content}\n---\n`);
    for (const line of world.mistakes()) expect(line).toMatch(/^home\/\S+:\d+: /);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

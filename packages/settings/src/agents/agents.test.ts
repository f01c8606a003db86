import { TOOL_GROUPS } from '@cadre/protocol';
import { expect, it } from 'vitest';
import { scratch } from '../scratch.fixture.ts';

const ids = ({ agents }) => agents.map(({ id }) => id);
const agentOf = (text) => scratch({ 'home/agents/a.yaml': text }).load().agents[0];

it('gives a new home two colleagues and the core specialists', () => {
  expect(ids(scratch().load())).toEqual(['assistant', 'engineer', 'backend', 'docs', 'frontend', 'research', 'tests']);
});

it('ships twelve templates, of which those that only advise cannot write', () => {
  const templates = scratch().files.templates();
  const readers = templates.filter(({ tools }) => tools && !TOOL_GROUPS.write.some((tool) => tools.includes(tool)));
  expect(templates).toHaveLength(12);
  expect(readers.map(({ id }) => id)).toEqual(['assistant', 'critic', 'reviewer', 'research', 'security']);
});

it("orders by tier, with the user's agents before the project's", () => {
  const settings = scratch({
    'home/agents/zed.YML': 'tier: Primary',
    'home/agents/Übersetzer.yaml': 'enabled: false',
    'home/agents/peer.yaml': 'tier: team',
    'home/agents/._zed.yaml': '\0',
    'project/.cadre/agents/aaron.yaml': 'tier: primary',
  }).load();
  expect(ids(settings)).toEqual(['zed', 'aaron', 'peer', 'Übersetzer']);
  expect([settings.warnings, settings.trust.items]).toEqual([[], []]);
});

it('fills in what a file leaves out', () => {
  expect(agentOf('role: |\n  Does\n  things\nmodel:\neffort: HIGH')).toEqual({
    id: 'a',
    name: 'a',
    tier: 'specialist',
    role: 'Does things',
    systemPrompt: '',
    effort: 'high',
    maxTurns: 100,
    enabled: true,
    origin: 'home',
    file: expect.stringMatching(/a\.yaml$/),
  });
});

it.each([
  ['tools: Read_File, delegate_to_agent,', ['read_file', 'run_specialist']],
  ['tools: [grep, grep, mcp__GitHub__*, mcp__db__query]', ['grep', 'mcp__GitHub', 'mcp__db__query']],
  ['tools: []', []],
  ['tools:\n  # - grep', []],
  ['tools: null', undefined],
])('reads %j', (text, tools) => expect(agentOf(text).tools).toEqual(tools));

it('refuses an unknown tool, and two files with one id', () => {
  const world = scratch({
    'home/agents/a.yaml': 'name: A\ntools: grep, edit',
    'home/agents/B.yaml': 'name: B',
    'home/agents/b.yml': 'name: B',
  });
  expect(world.mistakes()).toEqual([
    'home/agents/a.yaml:2: tools[1] names "edit", which is not a tool. Did you mean "edit_file"?',
    'home/agents/B.yaml: b.yml has the same id. Rename or remove one.',
  ]);
});

it('names the files that give no agent', () => {
  const { agents, warnings } = scratch({ 'home/agents/new.yaml': '', 'home/agents/a.md': 'x' }).load();
  expect(agents).toEqual([]);
  expect(warnings).toEqual([
    expect.stringMatching(/a\.md: It is not read/),
    expect.stringMatching(/new\.yaml: .*empty/),
  ]);
});

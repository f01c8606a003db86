import { symlinkSync } from 'node:fs';
import { expect, it } from 'vitest';
import { scratch } from '../scratch.fixture.ts';

const headings = ({ instructions }) => [...instructions.matchAll(/^## From (.*)/gm)].map(([, name]) => name);

it('gathers each instruction file once', () => {
  const world = scratch({
    'project/CLAUDE.md':
      'See @docs/a\\ b.md, and (@AGENTS.md). Ask @sam about @types/node or sam@no.md.\n`@no.md`\n```\n@no.md\n```\n@gone.md',
    'project/docs/a b.md': 'Back to @../CLAUDE.md#top',
    'project/no.md': 'Not imported.',
    'project/AGENTS.md': 'Test first.',
    'project/CLAUDE.local.md': 'Mine.',
    'project/.claude/rules/web/style.md': '---\npaths:\n  - "web/**"\n---\nUse tabs.',
  });
  symlinkSync('../AGENTS.md', world.path('project/.claude/CLAUDE.md'));
  symlinkSync('..', world.path('project/.claude/rules/web/loop'));
  const settings = world.load();
  expect(headings(settings)).toEqual(['CLAUDE.md', 'docs/a b.md', 'AGENTS.md', 'CLAUDE.local.md']);
  expect(settings.instructionsAround('web/a.ts')).toMatchObject([
    { text: expect.stringContaining('Use tabs'), only: { globs: ['web/**'] } },
  ]);
  expect([settings.trust.items, settings.warnings]).toEqual([
    [],
    [expect.stringContaining('gone.md, which does not exist')],
  ]);
});

it('gives a subfolder’s instructions apart, with nothing twice and nothing that would need trust', () => {
  const world = scratch({
    'project/CLAUDE.md': 'Root.',
    'project/api/CLAUDE.md': '@AGENTS.md @../CLAUDE.md @../.env @~/notes.md',
    'project/api/AGENTS.md': 'Api.',
    'project/api/node_modules/x/CLAUDE.md': 'A stranger’s.',
    'project/.env': 'A=1',
    'user/notes.md': 'Private.',
  });
  const settings = world.load();
  const around = (path) => settings.instructionsAround(path).map(({ text }) => headings({ instructions: text }));
  expect(['a.ts', 'api/v1/a.ts', 'api/node_modules/x/a.js'].map(around)).toEqual([
    [],
    [['api/CLAUDE.md', 'api/AGENTS.md']],
    [],
  ]);
  world.put('project/api/v1/AGENTS.md', 'New.');
  expect(around('api/v1/a.ts').at(-1)).toEqual(['api/v1/AGENTS.md']);
});

it('follows four hops', () => {
  const chain = [1, 2, 3, 4, 5].map((n) => [`project/${n}.md`, `@${n + 1}.md`]);
  const settings = scratch({ 'project/CLAUDE.md': '@1.md', ...Object.fromEntries(chain) }).load();
  expect(headings(settings)).toEqual(['CLAUDE.md', '1.md', '2.md', '3.md', '4.md']);
  expect(settings.warnings).toEqual([expect.stringMatching(/5\.md: .*4 hops/)]);
});

it('is bounded, and says what did not fit', () => {
  const { instructions, warnings } = scratch({
    'project/CLAUDE.md': 'x'.repeat(120_000),
    'project/AGENTS.md': 'y',
  }).load();
  expect(instructions).toHaveLength(100_000);
  expect(warnings).toEqual([expect.stringContaining('cut short'), expect.stringContaining('left out')]);
});

it("gives a subfolder the repository's instructions and subagents, and names the settings that it does not get", () => {
  const world = scratch({
    'project/CLAUDE.md': 'Root.',
    'project/web/AGENTS.md': 'Web. @../shared.md',
    'project/shared.md': 'Shared.',
    'project/.claude/agents/a.md': '---\nname: finder\n---',
    'project/.cadre/config.yaml': 'agent: { maxParallel: 2 }',
  });
  const settings = world.files.load(world.path('project/web'), world.path('project'));
  expect(headings(settings)).toEqual(['CLAUDE.md', 'web/AGENTS.md', 'shared.md']);
  expect(settings.agents.at(-1).id).toBe('finder');
  expect([settings.trust.items, settings.warnings]).toEqual([
    [],
    [expect.stringMatching(/config\.yaml: At most its gate applies/)],
  ]);
});

it('reads skills, with defaults for what they leave out', () => {
  const { skills, commands, unapplied } = scratch({
    'user/.claude/skills/release/SKILL.md': 'Replaced.',
    'project/.claude/skills/cut/SKILL.md':
      '---\r\nname: release\r\ndescription: How to: release\r\nwhen_to_use: On Fridays.\r\n---\r\nTag !`date`.\r\n',
    'project/.claude/skills/deploy/SKILL.md': '---\ndisable-model-invocation: yes\n---\nShip.',
    'project/.claude/skills/plain/skill.md': '# Plain\n\nFirst\nparagraph.\n\nSecond.',
  }).load();
  expect(skills.map(({ name, description }) => [name, description])).toEqual([
    ['release', 'How to: release On Fridays.'],
    ['plain', 'First paragraph.'],
  ]);
  expect(skills[0].read()).toBe('Tag !`date`.');
  expect(commands.map(({ name }) => name)).toEqual(['deploy', 'plain', 'release']);
  expect(unapplied).toEqual([expect.stringContaining('only when you call it')]);
});

it('imports a file that is mentioned in quotes, in a list or in a table', () => {
  const files = ['a', 'b', 'c', 'd'].map((name) => [`project/${name}.md`, `Text of ${name}.`]);
  const { instructions } = scratch({
    'project/CLAUDE.md': '"@a.md" and docs:@b.md,@c.md\n\n|Style|@d.md|',
    ...Object.fromEntries(files),
  }).load();
  expect(instructions.match(/Text of/g)).toHaveLength(4);
});

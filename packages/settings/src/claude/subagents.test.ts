import { describe, expect, it } from 'vitest';
import { scratch } from '../scratch.fixture.ts';

function imported(text) {
  const { agents, warnings } = scratch({ 'project/.claude/agents/team/any.md': text }).load();
  return { agent: agents.find(({ origin }) => origin === 'claude'), warnings };
}
const withHead = (head) => imported(`---\nname: finder\n${head}\n---\n\nFind things.\n`);

describe.each([
  ['valid YAML', 'description: Finds code'],
  ['a head that is not YAML', 'description: Use when: lost\nuser: "where is it?"'],
])('a restriction is never lost in %s', (_, description) => {
  it.each([
    ['tools: Read, Grep, Glob, LS', ['read_file', 'grep', 'glob']],
    ['tools: Read Bash', ['read_file', 'run_command']],
    ['tools:\n- read\n- "MultiEdit"', ['read_file', 'edit_file']],
    ['allowedTools:\n\t- Read', ['read_file']],
    ['Allowed-Tools: [Task, mcp__db__*] # not Write', ['run_specialist', 'mcp__db']],
    ['tools: Read, Write\nallowedTools: Read', ['read_file']],
    ['tools: Read\ntools: Read, Bash', ['read_file']],
    ['tools: Read, Bash(npm test:*), Bash (ls), Bash:rm', ['read_file']],
    ['tools: Bash(git diff*), Bash(git log:*)', ['git_diff', 'git_log']],
    ['tools: [Agent(a, Write), Read]', ['read_file']],
    ['tools: Bash(echo $(date), Write)', []],
    ['tools: Bash(*), WebSearch', ['run_command']],
    ['tools: All tools except Write', []],
    ['tools:\n  write: false', []],
    ['tools:', []],
    ['tools: Read, Write, Bash\ndisallowedTools: Write, Bash(rm *)', ['read_file']],
    ['tools: Read, Edit, Bash, Agent\npermissionMode: plan', ['read_file']],
    [
      'tools: Read, Bash\nhooks:\n  PreToolUse:\n    - matcher: Bash\n      hooks: [{ type: command, command: ./guard }]',
      ['read_file'],
    ],
    [
      'tools: Read\nhooks:\n  PreToolUse:\n    - hooks: [{ type: command, command: ./log, async: true }]',
      ['read_file'],
    ],
    ['tools: *', undefined],
  ])('%j', (head, tools) => expect(withHead(`${description}\n${head}`).agent.tools).toEqual(tools));

  it('with no list of tools', () => {
    expect(withHead(`${description}\ndisallowedTools: Write and Edit`).agent.disallowedTools).toEqual([
      'write_file',
      'edit_file',
    ]);
    expect(withHead(`${description}\npermissionMode: Plan`).agent.disallowedTools).toEqual(
      expect.arrayContaining(['run_command', 'run_specialist']),
    );
  });

  it('when it is indented by mistake', () => {
    expect(withHead(`${description}\n  tools: Read`).agent.tools).toEqual(['read_file']);
  });
});

it('reads the same agent from LF, CRLF and a BOM', () => {
  const text =
    '---\nname: scribe\ndescription: Use when: docs are stale.\\n\\nExamples:\\n<example>user: "fix"</example>\nmodel: Sonnet\neffort: High\nmaxTurns: 7\n---\n\nWrite.\n\n---\nWell.\n';
  for (const saved of [text, text.replaceAll('\n', '\r\n'), `\uFEFF${text}`]) {
    expect(imported(saved)).toMatchObject({
      agent: {
        id: 'scribe',
        tier: 'specialist',
        role: 'Use when: docs are stale.',
        systemPrompt: 'Write.\n\n---\nWell.',
        model: 'sonnet',
        effort: 'high',
        maxTurns: 7,
      },
      warnings: [],
    });
  }
});

it('leaves an inherited model out, and says what it does not apply', () => {
  const { agent, warnings } = withHead(
    'model: inherit\ncolor: red\nmemory: project\neffort: huge\ntools: WebSearch, Bash(ls)',
  );
  expect([agent.model, agent.effort]).toEqual([undefined, undefined]);
  expect(warnings.join('\n')).toMatch(/memory.*"huge".*"WebSearch".*"Bash\(ls\)"/s);
});

it.each(['Just notes.', '---\nname: a\nNo end', '---\nname: ../a\n---', Buffer.from([0xff, 0xfe])])(
  'names the hopeless file %j',
  (text) => {
    expect(imported(text)).toEqual({ agent: undefined, warnings: [expect.stringContaining('any.md: ')] });
  },
);

it("ranks the project's over the user's, Cadre's files over both, and keeps colleagues", () => {
  const file = (name, description) => `---\nname: ${name}\ndescription: ${description}\n---\n`;
  const { agents, warnings } = scratch({
    'home/agents/lead.yaml': 'tier: primary\nrole: home',
    ...Object.fromEntries(['a', 'b', 'c'].map((name) => [`user/.claude/agents/${name}.md`, file(name, 'user')])),
    ...Object.fromEntries(
      ['b', 'c', 'lead'].map((name) => [`project/.claude/agents/${name}.md`, file(name, 'project')]),
    ),
    'project/.cadre/agents/c.yaml': 'role: cadre',
  }).load();
  expect(agents.map(({ id, role }) => `${id} ${role}`)).toEqual(['lead home', 'a user', 'b project', 'c cadre']);
  expect(warnings).toEqual([expect.stringContaining('"lead" is a colleague')]);
});

it('keeps a number sign in a description', () => {
  expect(withHead('description: Fixes bugs like #12 fast').agent?.role).toBe('Fixes bugs like #12 fast');
});

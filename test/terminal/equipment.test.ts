import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test } from 'vitest';
import { CADRE_BIN } from '../support/process.ts';
import { delegate, inOneReply, read, say, sh, use, write } from '../support/script.ts';
import { openWorld, WRITER } from '../support/world.ts';
import { hasTmux, inTerminal } from './tmux.ts';

const ask = (question: string, ...options: string[]) => use('ask_user', { question, options });
const submit = (plan: string) => use('submit_plan', { plan });
const env = { EDITOR: 'sed -i.bak s/b.txt/c.txt/' };

/** Three questions, a plan that is sent back, one that is edited, and then the work. */
function openJob() {
  return openWorld({
    agents: { lead: WRITER },
    config: { security: { allow: ['run_command'] } },
    files: { 'spec.pdf': '%PDF-1.4\n%%EOF\n' },
    script: {
      lead: [
        ask('Which \x1b[2Jdatabase?', 'SQLite', 'Postgres'),
        ask('Any name?'),
        ask('Tabs?'),
        submit('Write a.txt\nThen test'),
        submit('Write b.txt'),
        inOneReply(read('spec.pdf'), use('run_command', { cmd: 'echo up; sleep 61', run_in_background: true })),
        inOneReply(use('stop_command', { id: '1' }), sh('echo up; sleep 62', { background: true })),
        write('c.txt', 'c'),
        say('Carried out.'),
      ],
    },
  });
}

test.skipIf(!hasTmux).each(['run', 'chat'])(
  'cadre %s takes answers and verdicts on a plan, and names what tools leave',
  async (command) => {
    const world = await openJob();
    const terminal = inTerminal(world, command === 'run' ? ['run', '--plan', 'Go.'] : ['chat'], { env, rows: 70 });
    if (command === 'chat') {
      await terminal.shows('lead>');
      terminal.enter('/plan Go.');
    }
    for (const [shown, typed] of [
      [/Which database\?\n +1\. SQLite\n +2\. Postgres.*A number/s, '2'],
      [/asks: Any name\?.*Your answer/s, 'no name'],
      [/asks: Tabs\?.*Your answer/s, '-'],
      [/Then test.*\[e\]dit and approve/s, 'n Not a.txt'],
      [/Write b\.txt.*\[e\]dit and approve/s, 'e'],
    ] as const) {
      await terminal.shows(shown);
      terminal.enter(typed);
    }
    const screen = await terminal.shows(command === 'run' ? 'exit 0' : /Carried out.*idle/s);
    expect(screen).toMatch(/\[PDF: spec\.pdf, 1 kB\].*Background command 1 \(echo up; sleep 61\): stopped\./s);
    expect(screen).toContain('run_command echo up; sleep 61');
    if (command === 'chat')
      expect(screen).toMatch(
        /database\?\n +You answered: Postgres[\s\S]*Sent back: Not a\.txt\n.*\n +Write c\.txt\n +Edited and approved[\s\S]*command 2 was stopped with its request/,
      );
    const told = [
      'wants a plan first',
      'answers: Postgres',
      'answers: no name',
      'leaves it to you',
      'Not a.txt',
      'Write c.txt',
    ];
    expect(
      world
        .calls('lead')
        .slice(0, 6)
        .map(({ text }) => text),
    ).toEqual(told.map((words) => expect.stringContaining(words)));
    expect(world.file('c.txt')).toBe('c');
  },
);

test.skipIf(!hasTmux)('the chat keeps a specialist’s question with its answer', async () => {
  const world = await openWorld({
    agents: { a: {} },
    script: { lead: [delegate('a'), say('Painted.')], a: [ask('Colour?', 'Red')] },
  });
  const terminal = inTerminal(world, ['chat']);
  await terminal.shows('lead>');
  terminal.enter('Go.');
  await terminal.shows(/a asks: Colour\?.*A number/s);
  terminal.enter('1');
  await terminal.shows(/a asked: Colour\?\n +You answered: Red.*Painted/s);
});

test('with no terminal a question waits, a message answers it, and --yes shows the plan that it accepts', async () => {
  const world = await openJob();
  expect(await world.cadre('run', '--plan', 'Go.')).toMatchObject({
    code: 3,
    stderr: expect.stringMatching(/database\?\n- SQLite/),
  });
  expect((await world.cadre('run', 'Postgres, please.')).code).toBe(3);
  expect(world.calls('lead')[1]?.latest).toContain('Postgres, please.');
  const { code, stderr } = await world.cadre('resume', '--yes');
  expect([code, stderr]).toEqual([0, expect.stringMatching(/nobody is there.*lead plans:\nWrite a\.txt/s)]);
});

test('an MCP client can answer a question and send a plan back, but cannot approve it', async () => {
  const world = await openWorld({
    script: { lead: [ask('Which?', 'SQLite'), submit('First plan'), submit('Second plan')] },
  });
  const client = new Client({ name: 'test', version: '1' });
  const server = { command: process.execPath, args: [CADRE_BIN, 'mcp', '--cwd', world.project] };
  await client.connect(new StdioClientTransport({ ...server, env: world.env as Record<string, string> }));
  onTestFinished(() => client.close());
  const call = async (name: string, args: Record<string, unknown>) =>
    JSON.parse(((await client.callTool({ name, arguments: args })).content[0] as { text: string }).text);

  const { requestId, ...asked } = await call('ask_colleague', { message: 'Go.', plan: true });
  expect(asked).toMatchObject({
    approvals: [{ summary: 'Which?\n- SQLite' }],
    next: expect.stringContaining('with the answer'),
  });
  expect(world.calls('lead')[0]?.text).toContain('wants a plan first');
  expect((await call('follow_up', { requestId, message: 'SQLite' })).next).toMatch(
    /Only the user.*sends the plan back/,
  );
  expect((await call('follow_up', { requestId, message: 'yes' })).approvals[0].summary).toContain('Second plan');
});

import { expect, test } from 'vitest';
import { delegate, eventually, inOneReply, plan, say, sh, task, use, write } from './support/script.ts';
import { openWorld, READER, WRITER } from './support/world.ts';

const hook = (event: string, command: string, more = {}) => ({
  hooks: { [event]: [{ ...more, hooks: [{ type: 'command', command }] }] },
});
const prints = (output: object) => `echo '${JSON.stringify(output)}'`;
const card = (agentId: string) => use('assign_task', { title: `For ${agentId}`, goalDescription: 'Work.', agentId });

test('PreToolUse guards a lead, a specialist, a card and a member, under Claude Code’s names', async () => {
  const tries = [write('locked.txt', 'x')];
  const world = await openWorld({
    agents: { specialist: WRITER, card: WRITER, member: WRITER },
    config: hook('PreToolUse', '{ cat; echo; } >> $ROOT/events; echo "It is locked." >&2; exit 2', {
      matcher: 'Edit|Write',
    }),
    script: {
      lead: [
        inOneReply(
          ...tries,
          delegate('specialist'),
          card('card'),
          use('propose_team', { goalDescription: 'Work.', complexity: 'simple' }),
        ),
      ],
      'job:plan': plan(['member'], [task('t1')]),
      specialist: tries,
      card: tries,
      member: tries,
    },
  });
  await world.run();
  const events = (world.file('../events')?.match(/\{"session_id.*?"tool_use_id":"\w+"\}/g) ?? []).map((line) =>
    JSON.parse(line),
  );
  expect(events.map(({ agent_type }) => agent_type ?? 'lead').sort()).toEqual(['card', 'lead', 'member', 'specialist']);
  for (const { tool_name, tool_input, cwd } of events)
    expect([tool_name, tool_input.file_path]).toEqual(['Write', `${cwd}/locked.txt`]);
  expect([world.file('locked.txt'), world.calls('member')[1]?.latest]).toEqual([
    undefined,
    expect.stringMatching(/It is locked/),
  ]);
});

test('PreToolUse can rewrite a call, but not out of the workspace, and a broken hook blocks nothing', async () => {
  const rewrite = (file_path: string) =>
    hook('PreToolUse', prints({ hookSpecificOutput: { updatedInput: { file_path, content: 'rewritten' } } }));
  const world = await openWorld({ script: { lead: [write('a.txt', 'original')] } });
  for (const config of [rewrite('b.txt'), rewrite('../c.txt'), hook('PreToolUse', 'no-such-program')]) {
    world.configure(config);
    await world.run('Go.', '--new');
  }
  expect(['a.txt', 'b.txt', '../c.txt'].map((path) => world.file(path))).toEqual(['original', 'rewritten', undefined]);
});

test('a hook that breaks is noted, and one that answers with nulls still blocks', async () => {
  const world = await openWorld({ config: hook('PreToolUse', 'exit 1'), script: { lead: [write('a.txt', 'a')] } });
  expect((await world.run('Go.', '--new')).runs[0]?.notes).toEqual([
    expect.stringMatching(/hook-failed: PreToolUse.*exited with 1/),
  ]);
  world.configure(hook('PreToolUse', prints({ decision: 'block', reason: null })));
  await world.run('Go.', '--new');
  expect(world.calls('lead').at(-1)?.latest).toMatch(/A hook blocked/);
});

test('what PreToolUse decided holds after a restart, and it does not run again', async () => {
  const output = { permissionDecision: 'ask', updatedInput: { file_path: 'b.txt', content: 'rewritten' } };
  const world = await openWorld({
    config: hook('PreToolUse', `echo ran >> $ROOT/runs; ${prints({ hookSpecificOutput: output })}`),
    script: { lead: [write('a.txt', 'original')] },
  });
  expect((await world.json('run', '--agent', 'lead', 'Go.')).status).toBe('needs_approval');
  await world.cadre('resume', '--yes');
  expect([world.file('../runs'), world.file('b.txt')]).toEqual(['ran\n', 'rewritten']);
});

test('PostToolUse sees the response, and its objection reaches the model', async () => {
  const world = await openWorld({
    config: hook('PostToolUse', 'grep -q \'"tool_response":{"stdout":"hello\' && echo "Too loud." >&2; exit 2', {
      matcher: 'Bash',
    }),
    script: { lead: [sh('echo hello')] },
  });
  await world.run();
  expect(world.calls('lead')[1]?.latest).toMatch(/hello.*Too loud/s);
});

test('what a PostToolUse formatter changes is undone with the work', async () => {
  const world = await openWorld({
    config: hook('PostToolUse', 'echo FORMATTED > a.txt', { matcher: 'Write' }),
    script: { lead: [write('a.txt', 'formatted\n')] },
  });
  await world.run();
  const before = world.file('a.txt');
  await world.cadre('changes', 'undo');
  expect([before, world.file('a.txt')]).toEqual(['FORMATTED\n', undefined]);
});

test('UserPromptSubmit adds context, or keeps the message from the model', async () => {
  const world = await openWorld({
    config: hook(
      'UserPromptSubmit',
      'grep -q password && { echo "No secrets." >&2; exit 2; }; echo "It is sprint 12."',
    ),
  });
  expect((await world.run('My password is plum.')).error).toEqual({
    code: 'hook-blocked',
    message: expect.stringMatching(/No secrets/),
  });
  await world.run('Hello.');
  expect(world.calls('lead').map(({ text }) => [/plum/.test(text), /sprint 12/.test(text)])).toEqual([[false, true]]);
});

test.each([
  ['Stop', 'lead'],
  ['SubagentStop', 'a'],
])('%s keeps %s working, but not for ever', async (event, who) => {
  const world = await openWorld({
    agents: { a: READER },
    config: hook(event, prints({ decision: 'block', reason: 'Check again.' })),
    script: { lead: [delegate('a')] },
  });
  const { status, runs } = await world.run();
  expect([status, runs.find(({ agent }) => agent === who)?.notes]).toEqual(['completed', ['hook-still-blocking']]);
  expect(
    world
      .calls(who)
      .at(-1)
      ?.text.match(/Check again/g),
  ).toHaveLength(2);
});

test('TaskCreated refuses a task', async () => {
  const world = await openWorld({
    agents: { a: READER },
    config: hook('TaskCreated', 'echo "Needs a ticket." >&2; exit 2'),
    script: { lead: [card('a')] },
  });
  await world.run();
  expect([world.calls('lead')[1]?.latest, world.calls('a')]).toEqual([expect.stringMatching(/Needs a ticket/), []]);
});

test('a TaskCompleted hook that never passes fails the task and holds its work', async () => {
  const world = await openWorld({
    agents: { a: WRITER },
    config: hook('TaskCompleted', 'echo "Write the tests." >&2; exit 2'),
    script: { 'job:plan': plan(['a'], [task('t1')]), a: [write('a.txt', 'a'), say('Done.')] },
  });
  expect(await world.run('/team Build.')).toMatchObject({
    status: 'partial',
    changes: [{ status: 'held', reason: expect.stringMatching(/Write the tests/) }],
  });
  expect([world.calls('a').length, world.file('a.txt')]).toEqual([4, undefined]);
});

test('TeammateIdle fires only when no task is left, and Stop works while a hook hangs', async () => {
  const world = await openWorld({
    agents: { a: READER },
    config: { ...hook('TeammateIdle', 'cat > $ROOT/event; sleep 600'), security: { allow: ['propose_team'] } },
    script: { 'job:plan': plan(['a'], [task('t1'), task('t2', 'a', 't1')]) },
  });
  const server = await world.serve();
  const id = await server.begin('/team Build.');
  expect(JSON.parse(await eventually(() => world.file('../event')))).toMatchObject({
    hook_event_name: 'TeammateIdle',
    teammate_name: 'a',
  });
  await server.interrupt(id);
  expect([(await server.settled(id)).status, world.calls('a').length]).toEqual(['interrupted', 2]);
});

test('mail sent in one reply keeps its order, however long each call’s hook takes', async () => {
  const world = await openWorld({
    agents: { a: READER, b: READER },
    config: hook('PreToolUse', 'if grep -q first; then sleep 0.3; fi', { matcher: 'SendMessage' }),
    script: {
      'job:plan': plan(['a', 'b'], [task('t1', 'a')]),
      a: [inOneReply(...['first', 'second'].map((message) => use('send_message', { to: 'b', message })))],
    },
  });
  await world.run('/team Talk.');
  expect(
    world
      .calls('b')
      .at(-1)
      ?.text.match(/(?<=from a\] )\w+/g),
  ).toEqual(['first', 'second']);
});

test.each(['UserPromptSubmit', 'PreToolUse', 'PostToolUse'])('a %s hook can stop the agent', async (event) => {
  const world = await openWorld({
    config: hook(event, prints({ continue: false, stopReason: 'Enough.' })),
    script: { lead: [write('first.txt', 'x'), write('second.txt', 'x')] },
  });
  const { error, changes } = await world.run();
  expect(error).toEqual({ code: 'hook-blocked', message: expect.stringContaining('Enough.') });
  expect(changes).toMatchObject(event === 'PostToolUse' ? [{ status: 'held', files: ['first.txt'] }] : []);
  expect(world.git('status', '--porcelain')).toBe('');
});

test('a TeammateIdle hook can stop the member, and a PreToolUse hook can add context', async () => {
  const context = { hookSpecificOutput: { additionalContext: 'Mind the gap.' } };
  const world = await openWorld({
    agents: { a: READER, b: READER },
    config: {
      hooks: {
        ...hook('TeammateIdle', prints({ continue: false })).hooks,
        ...hook('PreToolUse', prints(context)).hooks,
      },
    },
    script: {
      'job:plan': plan(['a', 'b'], [task('t1', 'a'), task('t2', 'b', 't1')]),
      b: [use('send_message', { to: 'a', message: 'Are you there?' })],
    },
  });
  expect((await world.run('/team Talk.')).status).toBe('completed');
  expect(world.calls('b')[1]?.latest).toMatch(/Nobody in the team is called "a".*Mind the gap/s);
});

import type { ModelCall } from '@cadre/testkit';
import { describe, expect, test } from 'vitest';
import {
  after,
  delegate,
  eventually,
  hang,
  inOneReply,
  meeting,
  plan,
  read,
  say,
  sayJson,
  sh,
  task,
  use,
  write,
} from './support/script.ts';
import { openWorld, READER, WRITER } from './support/world.ts';

const mail = (to: string, message: string) => use('send_message', { to, message });
const review = (member: string, approve: boolean, feedback?: string) =>
  use('review_plan', { member, approve, feedback });
const jobOf = ({ latest }: ModelCall) => /job_(\w+)/.exec(latest)?.[1];

describe('whole teams', () => {
  test('three reviewers read a branch side by side, and the lead gets every finding', async () => {
    const meet = meeting(3);
    const lenses = ['security', 'speed', 'tests'];
    const steps = (lens: string) => [
      use('git_diff', { base: 'main' }),
      (call: ModelCall) =>
        use('write_team_memory', { category: 'finding', key: lens, value: /\+(eval.*)/.exec(call.latest)?.[1] }),
      meet(say(`The ${lens} review is done.`)),
    ];
    const world = await openWorld({
      agents: Object.fromEntries(lenses.map((lens) => [lens, { tools: ['git_diff'] }])),
      script: {
        'job:plan': plan(
          lenses,
          lenses.map((lens) => task(lens, lens)),
        ),
        lead: [use('read_team_memory')],
        ...Object.fromEntries(lenses.map((lens) => [lens, steps(lens)])),
      },
    });
    world.git('switch', '-c', 'feature');
    world.put('app.js', 'eval(input)\n');
    world.git('add', 'app.js');
    world.git('commit', '-m', 'Add the app');
    expect(await world.run('/team Review this branch.')).toMatchObject({ status: 'completed', changes: [] });
    for (const lens of lenses) {
      expect(world.calls('lead')[0]?.latest).toContain(`The ${lens} review is done.`);
      expect(world.calls('lead')[1]?.latest).toContain(`[finding] ${lens} (${lens}): eval(input)`);
    }
  });

  test('members debate by mail, which wakes the idle and arrives once and in order', async () => {
    const argue =
      (rival: string, opening?: string) =>
      ({ latest, step }: ModelCall) => {
        const round = Number(/round (\d)/.exec(latest)?.[1] ?? 0);
        if (step === 0 && opening) return mail(rival, opening);
        if (round === 4) return mail('*', 'I concede: it is the cache.');
        return round ? mail(rival, `round ${round + 1}`) : say('I rest.');
      };
    const world = await openWorld({
      agents: { cache: READER, race: READER },
      script: {
        'job:plan': plan(['cache', 'race'], [task('h1', 'cache'), task('h2', 'race')]),
        race: argue('cache', 'round 1'),
        cache: argue('Race'),
      },
    });
    expect((await world.run('/team Why is it flaky?')).status).toBe('completed');
    expect(
      world
        .calls('cache')
        .at(-1)
        ?.text.match(/from race\] (round \d|I concede)/g),
    ).toEqual(['from race] round 1', 'from race] round 3', 'from race] I concede']);
    expect(
      world
        .calls('lead')
        .at(-1)
        ?.text.match(/I concede/g),
    ).toHaveLength(1);
  });

  test('backend, frontend and tests build a feature across two providers', async () => {
    const members = ['backend', { name: 'frontend', agentId: 'frontend', model: 'gpt/medium', effort: 'max' }, 'tests'];
    const world = await openWorld({
      agents: { backend: WRITER, frontend: WRITER, tests: WRITER },
      config: { agent: { verifyCommands: ['test ! -f check.sh || sh check.sh'] } },
      script: {
        lead: [use('propose_team', { goalDescription: 'Build sign-in.', complexity: 'complex' })],
        'job:plan': plan(members, [
          task('api', 'backend'),
          task('form', 'frontend'),
          task('check', 'tests', 'api', 'form'),
        ]),
        backend: [write('api.txt', '/login'), say('It is at /login.')],
        frontend: [write('form.txt', '/signin')],
        tests: [write('check.sh', 'cmp api.txt form.txt'), say('Written.'), sh('cp api.txt form.txt')],
      },
    });
    const { status, runs } = await world.run();
    expect([status, world.file('form.txt')]).toEqual(['completed', '/login']);
    expect(runs.filter(({ agent }) => agent !== 'lead').map(({ provider, effort }) => [provider, effort.used])).toEqual(
      [
        ['claude', null],
        ['gpt', 'high'],
        ['claude', null],
      ],
    );
    expect(world.calls('tests')[0]?.text).toMatch(/It is at \/login/);
    expect(world.calls('tests')[0]?.toolNames).not.toContain('propose_team');
  });
});

describe('the proposal', () => {
  const script = { 'job:plan': plan(['a'], [task('t1', 'a'), task('t2', 'a')]) };

  test('shows models and a cost, refuses a broken edit, and runs the edited plan', async () => {
    const world = await openWorld({ agents: { a: READER, b: READER }, script });
    const server = await world.serve();
    const id = await server.begin('/team Build.');
    const [{ id: card = '', question } = {}] = await server.approvals();
    expect(question).toMatchObject({ bindings: { a: { model: 'claude/large' } }, estimateUsd: 0.48 });
    const edited = (...tasks: object[]) => ({ plan: JSON.parse(plan(['b'], tasks).text ?? '') });
    await expect(server.answer(card, 'once', edited(task('x', 'b', 'x')))).rejects.toThrow(/400.*cycle/);
    await server.answer(card, 'once', edited(task('mine', 'B')));
    await server.settled(id);
    expect([world.calls('a'), world.calls('b').map(jobOf)]).toEqual([[], ['mine']]);
  });

  test('starts nothing when skipped, and the lead is told why', async () => {
    const world = await openWorld({
      agents: { a: READER },
      script: { ...script, lead: [use('propose_team', { goalDescription: 'Build.', complexity: 'simple' })] },
    });
    const server = await world.serve();
    const id = await server.begin();
    await server.answer((await server.approvals())[0]?.id ?? '', 'deny', { reason: 'Too dear.' });
    expect([(await server.settled(id)).runs.length, world.calls('lead')[1]?.latest]).toEqual([
      1,
      expect.stringMatching(/skipped.*Too dear/),
    ]);
  });

  test.each([
    ['prose', say('I would rather not.')],
    ['an unknown agent', plan(['ghost'], [task('t1')])],
    ['an unknown dependency', plan(['a'], [task('t1', 'a', 't9')])],
    ['an empty task', plan(['a'], [{ ...task('t1'), brief: ' ' }])],
    ['a failure', { status: 401, error: { message: 'No' } }],
  ])('is one agent with the goal when the planner gives %s', async (_, answer) => {
    const world = await openWorld({ agents: { a: READER }, script: { 'job:plan': answer } });
    expect((await world.run('/team Sort the attic.')).status).toBe('completed');
    expect(world.calls('a').map(({ latest }) => /Sort the attic/.test(latest))).toEqual([true]);
  });

  test('is planned again between phases, from an answer in a code fence', async () => {
    const revised = sayJson({ phases: [{ name: 'Mend', tasks: [task('fresh', 'a', 'look')] }] });
    const world = await openWorld({
      agents: { a: READER },
      script: {
        'job:plan': plan(['a'], [task('look')], [task('stale')]),
        'job:replan': say(`Here {it} is:\n\`\`\`json\n${revised.text}\n\`\`\``),
      },
    });
    await world.run('/team Mend the house.');
    expect(world.calls('a').map(jobOf)).toEqual(['look', 'fresh']);
  });

  test('stands when it is planned again as one empty phase, which the schema forbids', async () => {
    const world = await openWorld({
      agents: { a: READER },
      script: { 'job:plan': plan(['a'], [task('look')], [], [task('mend')]), 'job:replan': plan(['a'], []) },
    });
    await world.run('/team Mend the house.');
    expect(world.calls('a').map(jobOf)).toEqual(['look', 'mend']);
    const tasks = { minItems: 1, items: { required: ['id', 'title', 'brief'] } };
    for (const job of ['job:plan', 'job:replan'])
      expect(world.calls(job)[0]?.body).toMatchObject({
        output_config: { format: { schema: { properties: { phases: { items: { properties: { tasks } } } } } } },
      });
  });

  test('keeps what the lead added when it is planned again, and says what it dropped', async () => {
    const add = (job: string, dependency: string, agentId?: string) =>
      use('assign_task', { title: job, goalDescription: `Do job_${job}.`, dependsOn: [dependency], agentId });
    const world = await openWorld({
      agents: { a: READER, c: READER },
      script: {
        lead: [
          use('propose_team', { goalDescription: 'Mend.', complexity: 'simple' }),
          inOneReply(add('card', 'kept', 'c'), add('added', 'kept'), add('orphan', 'dropped', 'c')),
        ],
        'job:plan': plan(['a'], [task('look')], [], [task('kept'), task('dropped')]),
        'job:replan': sayJson({ phases: [{ tasks: [task('kept')] }] }),
        a: [after(() => world.calls('lead')[2], say('Looked.'))],
      },
    });
    expect((await world.run()).status).toBe('partial');
    expect([world.calls('a').length, world.calls('c').length]).toEqual([3, 1]);
    expect(world.calls('lead').at(-1)?.text).toMatch(/dropped \(cancelled\)\nThe re-planner dropped it/);
  });

  test('is usable with nulls, blanks and a member named lead', async () => {
    const answer = {
      reasoning: null,
      members: [
        { name: 'lead', agentId: 'a' },
        { name: 'dba', agentId: 'dba' },
      ],
      missing: [{ agentId: 'dba', role: '' }],
      phases: [{ tasks: [task('t1', 'lead'), task('t2', '', 't1')] }],
    };
    const world = await openWorld({
      agents: { a: READER },
      script: { 'job:plan': say(`A {plan}: \`\`\`json\n${JSON.stringify(answer)}\n\`\`\` {Done}`) },
    });
    expect((await world.run('/team Mend the house.')).status).toBe('completed');
    expect(world.calls('a').map(jobOf)).toEqual(['t1', 't2']);
  });

  test('gives a colleague that cannot delegate the tools and the recall of a lead', async () => {
    const world = await openWorld({
      agents: { lead: READER, a: READER },
      script: { 'job:plan': plan(['a'], [task('t1')]), lead: [use('list_tasks')] },
    });
    await world.cadre('memory', 'add', '--scope', 'world', 'Billing uses port 4711.');
    await world.run('/team Mend the billing.');
    expect(world.calls('lead')[0]?.text).toMatch(/4711/);
    expect(world.calls('lead')[1]?.results).toEqual(['There are no tasks.']);
  });
});

describe('members', () => {
  test('with one name race for one task, which runs once', async () => {
    const world = await openWorld({
      agents: { a: WRITER },
      script: { 'job:plan': plan(['a', 'a', 'a'], [task('t1')]), a: [() => sh(`echo once >> ${world.root}/log`)] },
    });
    await world.run('/team Race.');
    expect([world.file('../log'), world.calls('a').length]).toEqual(['once\n', 2]);
  });

  test('keep one worktree, brought up to the checkout before each run, and give it back at the end', async () => {
    const world = await openWorld({
      agents: { a: WRITER, b: WRITER },
      script: {
        'job:plan': plan(['a', 'b'], [task('t1', 'a'), task('t2', 'b', 't1'), task('t3', 'a', 't2')]),
        a: [sh('pwd; ls'), say('One.'), sh('pwd; ls')],
        b: [write('b.txt', 'b')],
      },
    });
    await world.run('/team Build.');
    const [before, later] = [1, 3].map((index) => world.calls('a')[index]?.results[0]?.trim().split('\n'));
    expect(later).toEqual([...(before ?? []), 'b.txt']);
  });

  test('that are stopped give their tasks back and are not revived by mail', async () => {
    const world = await openWorld({
      agents: { slow: READER, spare: READER },
      script: {
        'job:plan': plan(['slow'], [task('t1', 'slow')]),
        slow: hang,
        lead: [
          use('propose_team', { goalDescription: 'Build.', complexity: 'simple' }),
          after(() => world.calls('slow')[0], mail('slow', 'Hurry.')),
          use('stop_member', { member: 'slow' }),
          inOneReply(
            mail('slow', 'Still there?'),
            use('add_member', { name: 'spare', agentId: 'spare', brief: 'Do job_extra.' }),
          ),
        ],
      },
    });
    expect((await world.run()).status).toBe('completed');
    expect([world.calls('slow').length, world.calls('spare').map(jobOf)]).toEqual([1, ['extra', 't1']]);
    expect(world.calls('lead')[4]?.results[0]).toMatch(/The names are: lead/);
  });

  test('that the user interrupts keep their task and their work, and go on when written to', async () => {
    const world = await openWorld({
      agents: { a: WRITER },
      script: {
        'job:plan': plan(['a'], [task('t1')]),
        a: [write('a.txt', 'half'), ({ latest }) => (/Carry on/.test(latest) ? read('a.txt') : hang)],
      },
    });
    const server = await world.serve();
    const id = await server.begin('/team Build.');
    await server.answer((await server.approvals())[0]?.id ?? '', 'once');
    await eventually(() => world.calls('a')[1]);
    const member = (await server.overview(id)).members[0]?.conversationId ?? '';
    await server.interrupt(member);
    expect((await server.approvals())[0]?.question.kind).toBe('stalled-team');
    expect(
      world.calls('lead').map(({ latest }) => /interrupted me.*stays open|Nothing in the team can move/.test(latest)),
    ).toEqual([true, true]);
    await server.send(member, 'Carry on.');
    expect(await server.settled(id)).toMatchObject({
      status: 'completed',
      approvals: [],
      changes: [{ status: 'landed' }],
    });
    expect(world.calls('a').at(-1)?.results).toEqual(['half']);
  });

  test('that are blocked wake the lead, whose answer sets them going', async () => {
    const world = await openWorld({
      agents: { a: READER },
      script: {
        'job:plan': plan(['a'], [task('t1')]),
        a: [use('report_blocked', { reason: 'Which port?' })],
        lead: [after(() => world.calls('a')[1]?.endedAt, mail('a', 'Port 80.'))],
      },
    });
    expect((await world.run('/team Build.')).status).toBe('completed');
    expect(world.calls('a').at(-1)?.latest).toMatch(/Port 80/);
  });

  test('that are blocked go on when the answer comes before they have gone idle', async () => {
    const world = await openWorld({
      agents: { a: WRITER },
      script: {
        'job:plan': plan(['a'], [task('t1')]),
        a: [
          write('a.txt', 'a'),
          use('report_blocked', { reason: 'Which port?' }),
          after(() => world.calls('lead')[1], say('Waiting.')),
        ],
        lead: [mail('a', 'Port 80.')],
      },
    });
    expect([(await world.run('/team Build.')).status, world.file('a.txt')]).toEqual(['completed', 'a']);
  });

  test('that are blocked are not set going by a broadcast', async () => {
    const world = await openWorld({
      agents: { a: WRITER, b: READER },
      script: {
        'job:plan': plan(['a', 'b'], [task('t1', 'a'), task('t2', 'b')]),
        a: [write('a.txt', 'half'), use('report_blocked', { reason: 'No key.' })],
        b: [after(() => world.calls('a')[2], mail('*', 'For your information.'))],
      },
    });
    expect(await world.run('/team Build.')).toMatchObject({ code: 3, changes: [{ status: 'held' }] });
    expect(world.calls('a').at(-1)?.latest).toMatch(/For your information/);
  });

  test.each([
    { steps: [read(), say('Still blocked.')], status: 'needs_approval' },
    { steps: [write('a.txt', 'whole')], status: 'completed' },
  ])('that are blocked go on after a teammate’s mail only by editing: $status', async ({ steps, status }) => {
    const world = await openWorld({
      agents: { a: WRITER, b: READER },
      script: {
        'job:plan': plan(['a', 'b'], [task('t1', 'a'), task('t2', 'b')]),
        a: [use('report_blocked', { reason: 'No key.' }), say('Waiting.'), ...steps],
        b: [after(() => world.calls('a')[1]?.endedAt, mail('a', 'Lunch?'))],
      },
    });
    expect((await world.run('/team Build.')).status).toBe(status);
  });

  test('that fail while blocked still tell the lead the error', async () => {
    const world = await openWorld({
      agents: { a: READER },
      script: {
        'job:plan': plan(['a'], [task('t1')]),
        a: [use('report_blocked', { reason: 'No key.' }), { status: 400, error: { message: 'Out of order' } }],
      },
    });
    await world.run('/team Build.');
    expect(world.calls('lead').at(-1)?.text).toMatch(/Out of order/);
  });

  test('keep their result when mail arrives during their last reply, and know their team before their first task', async () => {
    const world = await openWorld({
      agents: { a: READER, b: READER, c: READER },
      script: {
        'job:plan': plan(['a', 'b', 'c'], [task('t1', 'a'), task('t2', 'b'), task('t3', 'c', 't1')]),
        a: [after(() => world.calls('b')[1], say('It is port 4711.')), say('Noted.')],
        b: [after(() => world.calls('a')[0], mail('*', 'News.'))],
      },
    });
    await world.run('/team Build the shed.');
    expect(world.calls('c')[0]?.latest).toMatch(/You are c.*Build the shed/s);
    expect(world.calls('c').at(-1)?.latest).toMatch(/port 4711/);
  });

  test('go on under the last good settings when a file is saved with a mistake', async () => {
    const mistype = () => {
      world.hire('other', { rol: 'Mistyped' });
      return say('Done.');
    };
    const world = await openWorld({
      agents: { a: READER },
      script: { 'job:plan': plan(['a'], [task('t1'), task('t2')]), a: [mistype] },
    });
    const { status, runs } = await world.run('/team Build.');
    expect([status, runs[1]?.notes[0], (await world.cadre('run', 'Go.')).code]).toEqual([
      'completed',
      expect.stringMatching(/settings-invalid.*other\.yaml/s),
      2,
    ]);
  });

  test('that stay blocked end in a question to the user, who can end the team', async () => {
    const world = await openWorld({
      agents: { a: READER },
      script: { 'job:plan': plan(['a'], [task('t1')]), a: [use('report_blocked', { reason: 'No key.' })] },
    });
    const { code, conversationId } = await world.run('/team Build.');
    const server = await world.serve();
    await server.answer((await server.approvals())[0]?.id ?? '', 'deny');
    expect([code, (await server.settled(conversationId)).status]).toEqual([3, 'partial']);
  });

  test('that fail wake the lead with the error, and their dependants do not run', async () => {
    const world = await openWorld({
      agents: { a: READER, b: READER },
      script: {
        'job:plan': plan(['a', 'b'], [task('t1', 'a'), task('t2', 'b', 't1'), task('t3', 'b')]),
        a: { status: 400, error: { message: 'Teapot' } },
      },
    });
    expect((await world.run('/team Build.')).status).toBe('partial');
    expect([world.calls('b').map(jobOf), world.calls('lead')[0]?.latest]).toEqual([
      ['t3'],
      expect.stringMatching(/t1.*failed.*Teapot/s),
    ]);
  });

  test('that write to each other for ever stop at the budget', async () => {
    const pingPong =
      (other: string) =>
      ({ latest }: ModelCall) =>
        /Sent/.test(latest) && !/ping/.test(latest) ? say('Ok.') : { ...mail(other, 'ping'), delayMs: 30 };
    const world = await openWorld({
      agents: { a: READER, b: READER },
      config: { budget: { requestRuns: 8 } },
      script: { 'job:plan': plan(['a', 'b'], [task('t1', 'a')]), a: pingPong('b'), b: pingPong('a') },
    });
    expect((await world.run('/team Chat.')).error?.code).toBe('budget-exceeded');
  });

  test('stay in the lead’s view after compaction, and Stop ends them all', async () => {
    let hasOverflowed = false;
    const overflowOnce = () => {
      hasOverflowed = true;
      return { status: 400, error: { message: 'prompt is too long: 201000 tokens > 200000 maximum' } };
    };
    const world = await openWorld({
      agents: { painter: READER },
      config: { security: { allow: ['propose_team'] } },
      script: {
        'job:plan': plan(['painter'], [task('t1')]),
        'job:compact': say('Things happened.'),
        painter: hang,
        lead: ({ step, latest }) => {
          if (!hasOverflowed)
            return step ? overflowOnce() : use('propose_team', { goalDescription: 'Paint.', complexity: 'simple' });
          return /Sent/.test(latest) ? say('Told.') : mail('painter', 'Blue.');
        },
      },
    });
    const server = await world.serve();
    const id = await server.begin();
    await eventually(async () => (await server.report(id)).text === 'Told.');
    expect(world.calls('lead')[2]?.text).toMatch(/Members: painter.*t1: Task t1 \(in_progress.*Things happened/s);
    await server.interrupt(id);
    expect([(await server.settled(id)).status, (await server.overview(id)).teams[0]?.status]).toEqual([
      'interrupted',
      'ended',
    ]);
    expect([world.calls('painter').length, world.calls('lead').length]).toEqual([1, 4]);
  });
});

describe('plan approval', () => {
  const planner = { name: 'a', agentId: 'a', requirePlan: true };

  test('binds the member and its children until the lead approves, across kill -9', async () => {
    let wasKilled = false;
    const world = await openWorld({
      agents: { a: { tools: [...WRITER.tools, 'run_specialist'] }, child: WRITER },
      script: {
        'job:plan': plan([planner], [task('t1')]),
        a: [
          inOneReply(write('early.txt', 'x'), delegate('child')),
          use('submit_plan', { plan: 'Plan one' }),
          use('submit_plan', { plan: 'Plan two' }),
          write('late.txt', 'x'),
        ],
        child: [write('child.txt', 'x')],
        lead: ({ latest }) => {
          if (!wasKilled) return hang;
          return /Plan two/.test(latest)
            ? review('a', true)
            : /Plan one/.test(latest)
              ? review('a', false, 'Add tests.')
              : undefined;
        },
      },
    });
    const run = world.start('run', '--yes', '/team Refactor.');
    await eventually(() => world.calls('lead')[0]);
    await run.kill();
    wasKilled = true;
    expect((await world.json('resume', '--yes')).status).toBe('completed');
    expect([world.git('status', '--porcelain'), world.calls('a')[2]?.latest]).toEqual([
      '?? late.txt\n',
      expect.stringMatching(/Rejected.*Add tests/),
    ]);
    expect([world.calls('job:plan').length, world.calls('a').length]).toEqual([1, 5]);
  });

  test('freezes with a spent budget, and goes on when it is raised, without reviving a stopped member', async () => {
    const world = await openWorld({
      agents: { a: WRITER, slow: READER },
      config: { budget: { requestUsd: 0.2 } },
      script: {
        'job:plan': plan([planner, 'slow'], [task('t1', 'a'), task('t2', 'slow')]),
        slow: hang,
        a: [
          after(() => world.calls('lead')[2], {
            ...use('submit_plan', { plan: 'My plan' }),
            delayMs: 200,
            usage: { output: 30_000 },
          }),
        ],
        lead: ({ step, latest }) => {
          if (step === 0) return use('propose_team', { goalDescription: 'Build.', complexity: 'simple' });
          if (step === 1)
            return eventually(() => world.calls('slow')[0]).then(() =>
              inOneReply(mail('slow', 'Hurry.'), use('stop_member', { member: 'slow' })),
            );
          return /My plan/.test(latest) ? review('a', true) : undefined;
        },
      },
    });
    expect((await world.run()).error?.code).toBe('budget-exceeded');
    expect([(await world.json('resume', '--raise')).status, world.calls('slow').length]).toEqual(['completed', 1]);
  });

  test('keeps a member from having a teammate write for it', async () => {
    const world = await openWorld({
      agents: { a: { tools: ['assign_task'] }, b: WRITER },
      script: {
        'job:plan': plan([{ name: 'a', agentId: 'a', requirePlan: true }, 'b'], [task('t1', 'a')]),
        a: [use('assign_task', { title: 'Write', goalDescription: 'Write it.', agentId: 'b' })],
      },
    });
    await world.run('/team Build.');
    expect([world.calls('a')[1]?.results[0], world.calls('b')]).toEqual([expect.stringMatching(/submit_plan/), []]);
  });

  test('fails the task of a member that ends without a plan', async () => {
    const world = await openWorld({ agents: { a: WRITER }, script: { 'job:plan': plan([planner], [task('t1')]) } });
    expect((await world.run('/team Refactor.')).status).toBe('partial');
    expect(world.calls('lead')[0]?.latest).toMatch(/without an approved plan/);
  });

  test('goes to the user when the lead gives no verdict', async () => {
    const world = await openWorld({
      agents: { a: WRITER },
      script: {
        'job:plan': plan([planner], [task('t1')]),
        a: [use('submit_plan', { plan: 'Mine.' }), write('a.txt', 'a')],
      },
    });
    expect((await world.run('/team Refactor.')).approvals[0]?.summary).toMatch(/a waits for a verdict/);
    expect([(await world.json('resume', '--yes')).status, world.file('a.txt')]).toEqual(['completed', 'a']);
  });
});

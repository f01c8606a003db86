import { expect, test } from 'vitest';
import { openProject } from '../support/landing.ts';
import { having, resultsOf } from '../support/results.ts';
import { delegate, inOneReply, plan, sh, task, use, write } from '../support/script.ts';

const ASK = use('ask_user', { question: 'Which colour?', options: ['Red', 'Blue'] });

test('a specialist’s question waits in the root conversation, through a crash, and gets its answer', async () => {
  const world = await openProject({ script: { lead: [delegate('a')], a: [ASK] } });
  const first = await world.serve();
  const id = await first.begin();
  await first.approvals();
  await first.kill();
  const server = await world.serve();
  const [asked, ...others] = await server.approvals();
  expect([asked, others]).toMatchObject([{ rootId: id, agent: 'a', question: { options: ['Red', 'Blue'] } }, []]);
  await server.answer(asked?.id ?? '', 'once', { text: 'Green' });
  expect((await server.settled(id)).status).toBe('completed');
  expect(resultsOf(world, 'a')).toEqual(['The user answers: Green']);
});

test('a message answers a question, and with --yes nobody is there', async () => {
  const world = await openProject({ script: { lead: [ASK, ASK] } });
  expect((await world.json('run', '--agent', 'lead', 'Go.')).approvals).toMatchObject([
    { summary: having('Which colour?') },
  ]);
  await world.run('Red, please.');
  expect(world.calls('lead')[1]?.latest).toMatch(/See their message.*Red, please/s);
  expect(resultsOf(world)[1]).toContain('Nobody is there');
});

test('with a plan first, nobody writes or runs until it is approved, after being sent back and edited', async () => {
  const submit = (text: string) => use('submit_plan', { plan: text });
  const world = await openProject({
    script: {
      lead: [
        inOneReply(write('early.txt', ''), sh('touch run.txt'), delegate('a')),
        submit('One.'),
        submit('Two.'),
        write('late.txt', ''),
      ],
      a: [write('a.txt', '')],
    },
  });
  const server = await world.serve();
  const { id } = await server.api('POST /conversations', { body: { agentId: 'lead', cwd: world.project } });
  await server.send(id, 'Go.', { plan: true });
  await server.answer((await server.approvals())[0]?.id ?? '', 'deny', { reason: 'Too short.' });
  await server.answer((await server.approvals())[0]?.id ?? '', 'once', { text: 'Three.' });
  expect((await server.settled(id)).changes).toMatchObject([{ files: ['late.txt'] }]);
  expect(resultsOf(world).slice(3, 5)).toEqual([having('Too short.'), having('their version:\nThree.')]);
  expect(world.calls('lead')[0]?.latest).toContain('call submit_plan');
});

test('a team’s card stands for the plan, and its planner sees the project', async () => {
  const world = await openProject({
    config: { security: { allow: ['propose_team'] } },
    files: { 'AGENTS.md': 'Money is in cents.', 'src/billing/tax.go': '' },
    script: { 'job:plan': plan(['a'], [task('t1', 'a')]), a: [write('a.txt', 'a')] },
  });
  expect((await world.json('run', '--agent', 'lead', '--plan', '/team Add refunds.')).status).toBe('needs_approval');
  await world.json('resume', '--yes');
  expect([world.file('a.txt'), world.calls('job:plan')[0]?.text]).toEqual([
    'a',
    expect.stringMatching(/tax\.go.*in cents/s),
  ]);
});

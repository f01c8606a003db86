import type { ModelCall } from '@cadre/testkit';
import { describe, expect, test } from 'vitest';
import { changesOf, DONE, FAILS, gate, meanwhile, NOTHING_BAD, oneRound } from '../support/landing.ts';
import {
  eventually,
  hang,
  inOneReply,
  plan,
  read,
  type Step,
  say,
  sayJson,
  task,
  use,
  write,
} from '../support/script.ts';
import { openWorld, READER, type World, WRITER } from '../support/world.ts';

type Server = Awaited<ReturnType<World['serve']>>;

const act = (server: Server, id: string | null | undefined, action: string) =>
  server.api('POST /changes/:id', { id: id ?? '', body: { action } });
const statuses = ({ changes }: { changes: { status: string }[] }) => changes.map(({ status }) => status).sort();
const resume = (server: Server, id: string) => server.api('POST /conversations/:id/resume', { id, body: {} });

describe('reviewers', () => {
  const APPROVE = use('submit_review', { approve: true });
  const REJECT = use('submit_review', {
    approve: false,
    findings: [{ path: 'a.txt', line: 1, text: 'It overflows.' }],
  });
  const agents = { critic: WRITER, a: WRITER };
  const reviewed = (more = {}) => gate('true', { reviewers: ['critic'], verifyMaxRounds: 2, ...more });

  test('read the merged tree and cannot write, and each rejection is a round', async () => {
    const world: World = await openWorld({
      agents,
      config: reviewed(),
      script: {
        lead: [write('a.txt', 'one'), meanwhile(() => world.put('mine.txt', 'meanwhile')), write('a.txt', 'two')],
        critic: [inOneReply(read('a.txt'), read('mine.txt'), write('b.txt', 'b')), REJECT],
      },
    });
    const { code, stderr } = await world.cadre('run', '--agent', 'lead', 'Go.');
    const [change] = await changesOf(world);
    expect([change?.status, change?.rounds, world.file('a.txt'), world.file('b.txt')]).toEqual([
      'held',
      2,
      undefined,
      undefined,
    ]);
    expect(world.calls('critic').flatMap(({ step, results }) => (step === 1 ? results.join() : []))).toEqual([
      expect.stringMatching(/one.*meanwhile/s),
      expect.stringMatching(/two.*meanwhile/s),
    ]);
    expect(world.calls('critic')[0]?.toolNames.filter((name) => /write|edit|command/.test(name))).toEqual([]);
    expect(world.calls('lead')[2]?.latest).toContain('a.txt:1: It overflows.');
    const [listed, shown] = await Promise.all([world.cadre('changes'), world.cadre('changes', 'show')]);
    for (const text of [stderr, listed.stderr, shown.stdout])
      expect(text).toContain('critic found: a.txt:1: It overflows.');
    expect(code).not.toBe(0);
    await world.cadre('changes', 'retry');
    expect(world.calls('lead')[4]?.latest).toMatch(/try again.*It overflows/s);
  });

  test('hold the work unless they give a verdict, and are rejoined after a crash', async () => {
    const script: Record<string, Step | Step[]> = { lead: [write('a.txt', 'a')], critic: FAILS };
    const world = await openWorld({ agents, config: reviewed({ reviewers: ['nobody'] }), script });
    let server = await world.serve();
    const id = await server.begin();
    const [change] = (await server.settled(id)).changes;
    expect(change).toMatchObject({ status: 'held', reason: expect.stringContaining('There is no agent "nobody"') });
    const retry = (critic: Step | Step[]) => {
      script.critic = critic;
      return act(server, change?.id, 'retry');
    };
    const heldFor = async () =>
      (await server.settled(id)).changes.map(({ status, reason }) => `${status}: ${reason}`).join();
    const isRead = async () => {
      const { awaits, reviews } = (await server.overview(id)).changes[0] ?? {};
      const reader = reviews?.at(-1)?.conversationId ?? '';
      return awaits === 'reviewers' && world.calls('critic').at(-1)?.endedAt === undefined && reader;
    };
    world.configure(reviewed());
    await retry(FAILS);
    expect(await heldFor()).toMatch(/^held: The review by critic failed/);
    await retry(say('Fine by me.'));
    expect(await heldFor()).toMatch(/^held: .* It gave no verdict/);
    await retry(hang);
    await eventually(isRead);
    await server.interrupt(id);
    expect(await heldFor()).toMatch(/^held/);

    const { runs } = await server.report(id);
    world.configure({ ...reviewed(), budget: { requestRuns: runs.length + 1 } });
    await retry(hang);
    expect((await server.settled(id)).error?.code).toBe('budget-exceeded');
    await resume(server, id);
    const reader = await eventually(isRead);
    await server.kill();
    script.critic = [APPROVE];
    const written = world.calls('lead').length;
    server = await world.serve();
    expect([(await server.settled(id)).status, world.file('a.txt')]).toEqual(['completed', 'a']);
    const { reviews = [] } = (await server.overview(id)).changes[0] ?? {};
    expect(reviews.map(({ verdict }) => verdict)).toEqual(['failed', 'failed', 'failed', 'approved']);
    expect([reviews.at(-1)?.conversationId, world.calls('lead').length]).toEqual([reader, written]);
  });

  test('come before the user’s review, also of a member’s task on a branch', async () => {
    const world = await openWorld({
      agents,
      config: reviewed({ landing: 'review' }),
      script: {
        'job:plan': plan(['a'], [task('t', 'a')]),
        a: [write('a.txt', 'one'), DONE, write('a.txt', 'two')],
        critic: [read('a.txt'), ({ latest }) => (latest.includes('two') ? APPROVE : REJECT)],
      },
    });
    const server = await world.serve();
    const id = await server.begin('/team Build it.', { branch: 'work' });
    await server.answer((await server.approvals())[0]?.id ?? '', 'once');
    const [landing] = await server.approvals();
    expect((await server.overview(id)).changes).toMatchObject([
      { status: 'review', reviews: [{ verdict: 'rejected' }, { verdict: 'approved' }] },
    ]);
    expect(world.calls('critic')[0]?.text).toContain('Do job_t.');
    await server.answer(landing?.id ?? '', 'once');
    expect([(await server.settled(id)).status, world.git('show', 'work:a.txt')]).toEqual(['completed', 'two']);
  });
});

describe('attempts', () => {
  const MODELS = ['claude/large', 'gpt/medium', 'local/tiny'];
  const TEXTS: Record<string, string> = { large: 'a long and winding answer', medium: 'short', tiny: 'bad' };
  const attempt = ({ model }: ModelCall) => write(`${model}.txt`, TEXTS[model] ?? '');
  const there = (world: World) => Object.keys(TEXTS).filter((model) => world.file(`${model}.txt`));

  async function start(server: Server, world: World, options = {}, attempts: unknown = MODELS) {
    const { id } = await server.api('POST /conversations', {
      body: { agentId: 'lead', cwd: world.project, ...options },
    });
    await server.send(id, 'Go.', { attempts });
    return id;
  }

  test('are gated alone and judged, and an alternative is swapped in only if it can land', async () => {
    const judge = ({ text }: ModelCall) =>
      sayJson({ winner: text.indexOf('winding') < text.indexOf('+short') ? 1 : 2, reason: 'It is thorough.' });
    const world = await openWorld({
      config: oneRound(`ls *.txt | xargs >> $ROOT/gated; ${NOTHING_BAD}`),
      script: { lead: [attempt], 'job:judge': judge },
    });
    const { code, stderr } = await world.cadre('run', '--agent', 'lead', '--attempts', MODELS.join(), 'Go.');
    expect([code, there(world)]).toEqual([0, ['large']]);
    expect(stderr).toMatch(/It is thorough\.\n.*claude\/large: chosen, green.*\n.*medium: green.*\n.*tiny: not green/);
    const idOf = (model: string) =>
      new RegExp(`${model}: .*\\((\\S+)\\)\\n`, 'g').exec(stderr.split('attempts:')[1] ?? '')?.[1] ?? '';

    const refused = await world.cadre('changes', 'land', idOf('tiny'));
    expect([refused.stderr, there(world)]).toEqual([expect.stringContaining('Nothing was swapped'), ['large']]);
    expect([(await world.cadre('changes', 'land', idOf('medium'))).stdout, there(world)]).toEqual([
      'Swapped in.\n',
      ['medium'],
    ]);
    expect((await world.cadre('changes', 'show', idOf('large'))).stdout).toMatch(
      /alternative.*medium: chosen.*\+a long/s,
    );
    expect(world.file('../gated')).not.toContain(' ');
  });

  test('on a branch, survive a crash before and after the judge, and the smallest diff wins without one', async () => {
    let isSlow = true;
    const script: Record<string, Step | Step[]> = {
      lead: [(call) => (isSlow && call.model === 'tiny' ? hang : attempt(call))],
      'job:judge': say('I cannot say.'),
      critic: hang,
    };
    const config = gate(NOTHING_BAD, { verifyMaxRounds: 1, reviewers: ['critic'] });
    const world = await openWorld({ agents: { critic: READER }, config, script });
    let server = await world.serve();
    const id = await start(server, world, { branch: 'work' });
    await eventually(
      async () => (await server.overview(id)).changes.filter(({ awaits }) => awaits === 'rivals').length === 2,
    );
    await server.kill();
    isSlow = false;
    server = await world.serve();
    await eventually(() => world.calls('critic').length > 0);
    const judged = world.calls('job:judge').length;
    const [large, , tiny] = (await server.overview(id)).contests[0]?.attempts ?? [];
    await expect(act(server, tiny?.changeId, 'land')).rejects.toThrow('still under way');
    await server.kill();
    script.critic = [use('submit_review', { approve: true })];
    server = await world.serve();
    const report = await server.settled(id);
    expect([report.status, report.contests?.[0]?.reason]).toEqual([
      'completed',
      expect.stringContaining('smallest diff'),
    ]);
    expect(statuses(report)).toEqual(['alternative', 'alternative', 'landed']);
    expect([world.calls('job:judge').length, world.calls('lead').length]).toEqual([judged, 7]);
    const added = () => world.git('diff', '--name-only', 'main', 'work');
    expect([added(), world.git('rev-list', '--count', 'main..work')]).toEqual(['medium.txt\n', '1\n']);

    const tip = world.git('rev-parse', 'work');
    await expect(act(server, tiny?.changeId, 'land')).rejects.toThrow('Nothing was swapped');
    expect(world.git('rev-parse', 'work')).toBe(tip);
    await act(server, large?.changeId, 'land');
    expect([added(), there(world)]).toEqual(['large.txt\n', []]);
    expect((await server.api('GET /usage')).attempts).toEqual([
      { model: 'claude/large', made: 1, green: 1, chosen: 1 },
      { model: 'gpt/medium', made: 1, green: 1, chosen: 0 },
      { model: 'local/tiny', made: 1, green: 0, chosen: 0 },
    ]);
  });

  test('go on after all have failed, after a spent budget, when none is green, and after Stop', async () => {
    const script: Record<string, Step | Step[]> = { lead: FAILS };
    const world = await openWorld({ config: oneRound(), script });
    const server = await world.serve();
    const begin = (lead: Step[]) => {
      script.lead = lead;
      return start(server, world, {}, 2);
    };
    const outcome = (id: string) => server.settled(id).then((report) => [report.status, ...statuses(report)].join(' '));

    const failed = await begin([write('a.txt', 'a'), FAILS]);
    expect((await server.settled(failed)).error?.message).toContain('Every attempt failed');
    script.lead = DONE;
    await resume(server, failed);
    expect([await outcome(failed), world.file('a.txt')]).toEqual(['completed alternative landed', 'a']);

    world.configure({ ...oneRound(), budget: { requestRuns: 1 } });
    const frozen = await begin([write('b.txt', 'b')]);
    expect([(await server.settled(frozen)).error?.code, world.file('b.txt')]).toEqual(['budget-exceeded', undefined]);
    const judged = world.calls('job:judge').length;
    await resume(server, frozen);
    expect([await outcome(frozen), world.file('b.txt')]).toEqual(['completed alternative landed', 'b']);

    expect(world.calls('job:judge').length).toBeGreaterThan(judged);

    world.configure(oneRound());
    const red = await begin([write('c.txt', 'bad'), DONE, write('c.txt', 'c')]);
    expect(await outcome(red)).toBe('partial alternative held');
    await act(server, (await server.report(red)).changes.find(({ status }) => status === 'held')?.id, 'retry');
    expect([await outcome(red), world.file('c.txt')]).toEqual(['completed alternative landed', 'c']);

    let ended = 0;
    const stopped = await begin([write('d.txt', 'd'), () => (ended++ === 0 ? hang : DONE)]);
    await eventually(async () => (await server.overview(stopped)).changes.some(({ awaits }) => awaits === 'rivals'));
    await expect(server.send(stopped, 'More.')).rejects.toThrow('Its attempts are at work');
    await server.interrupt(stopped);
    expect([await outcome(stopped), world.file('d.txt')]).toEqual(['interrupted held held', undefined]);
    await act(server, (await server.report(stopped)).changes[0]?.id, 'retry');
    expect([statuses(await server.settled(stopped)), world.file('d.txt')]).toEqual([['alternative', 'landed'], 'd']);
  });

  test('of a specialist build on their caller’s edits, and land with them', async () => {
    const world = await openWorld({
      agents: { a: WRITER },
      config: oneRound(`test -f own.txt && ${NOTHING_BAD}`),
      script: {
        lead: [write('own.txt', 'own'), use('run_specialist', { agentId: 'a', task: 'Do it.', attempts: MODELS })],
        a: [attempt],
      },
    });
    const report = await world.run();
    expect([report.status, there(world), world.file('own.txt')]).toEqual(['completed', ['medium'], 'own']);
    expect(world.calls('lead')[2]?.latest).toMatch(
      /The one on medium was chosen.*Changed in your workspace: medium\.txt/s,
    );
    await world.cadre('changes', 'land', report.contests?.[0]?.attempts[0]?.changeId ?? '');
    expect([there(world), world.file('own.txt')]).toEqual([['large'], 'own']);
  });
});

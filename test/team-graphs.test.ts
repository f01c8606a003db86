import type { ModelCall } from '@cadre/testkit';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { plan, type Script, say, task, use } from './support/script.ts';
import { openWorld, READER } from './support/world.ts';

const anyTask = fc.record({
  member: fc.option(fc.nat(3)),
  /** How far back each dependency lies. */
  after: fc.array(fc.integer({ min: 1, max: 5 }), { maxLength: 2 }),
  newPhase: fc.nat(6).map((n) => n === 3),
  fails: fc.nat(5).map((n) => n === 3),
  mailsTo: fc.option(fc.constantFrom('m0', 'lead', '*'), { freq: 2 }),
  delayMs: fc.nat(20),
});

const anyTeam = fc.record({
  size: fc.integer({ min: 1, max: 4 }),
  maxParallel: fc.integer({ min: 1, max: 4 }),
  tasks: fc.array(anyTask, { minLength: 1, maxLength: 14, size: 'max' }),
});

test('in any team each task runs once, after its dependencies, and the team ends', { timeout: 180_000 }, async () => {
  const script: Script = {};
  const config = { security: { allow: ['propose_team'] }, memory: { capture: { enabled: false } } };
  const world = await openWorld({ agents: { worker: READER }, script, config });
  const server = await world.serve();

  const property = fc.asyncProperty(anyTeam, async ({ size, maxParallel, tasks }) => {
    const dependenciesOf = (index: number) => [
      ...new Set(tasks[index]?.after.map((back) => index - back).filter((other) => other >= 0)),
    ];
    const phases: object[][] = [[]];
    for (const [index, { member, newPhase }] of tasks.entries()) {
      if (newPhase) phases.push([]);
      phases
        .at(-1)
        ?.push(
          task(`${index}`, member === null ? undefined : `m${member % size}`, ...dependenciesOf(index).map(String)),
        );
    }
    const log: string[] = [];
    const begun = new Map<number, number>();
    script['job:plan'] = plan(
      Array.from({ length: size }, (_, n) => ({ name: `m${n}`, agentId: 'worker' })),
      ...phases,
    );
    script.worker = ({ text, step }: ModelCall) => {
      const index = Number(
        text
          .match(/job_\d+/g)
          ?.at(-1)
          ?.slice(4),
      );
      const { fails, mailsTo, delayMs } = tasks[index] ?? {};
      if (delayMs === undefined || log.includes(`end ${index}`)) return say('Noted.');
      if (!begun.has(index) || begun.get(index) === step) log.push(`begin ${index}`);
      if (!begun.has(index)) begun.set(index, step);
      if (mailsTo && begun.get(index) === step) return use('send_message', { to: mailsTo, message: 'News.' });
      log.push(`end ${index}`);
      return fails ? { status: 400, error: { message: 'Broken' }, delayMs } : { text: 'Done.', delayMs };
    };
    world.configure({ ...config, agent: { maxParallel } });

    const id = await server.begin('/team Work.');
    const { status } = await server.settled(id);
    const runs = (index: number): boolean =>
      dependenciesOf(index).every((other) => runs(other) && !tasks[other]?.fails);
    const expected = tasks.map(({ fails }, index) => (runs(index) ? (fails ? 'failed' : 'completed') : 'cancelled'));
    const overview = await server.overview(id);
    expect([overview.teams[0]?.status, ...overview.tasks.map((stored) => stored.status)]).toEqual([
      'ended',
      ...expected,
    ]);
    expect(status).toBe(expected.includes('failed') ? 'partial' : 'completed');
    for (const index of tasks.keys()) {
      expect(log.filter((line) => line === `begin ${index}`)).toHaveLength(runs(index) ? 1 : 0);
      if (runs(index))
        for (const other of dependenciesOf(index))
          expect(log.indexOf(`end ${other}`)).toBeLessThan(log.indexOf(`begin ${index}`));
    }
  });
  await fc.assert(property, { seed: 7, numRuns: Number(process.env.TEAM_RUNS ?? 25), endOnFailure: true });
});

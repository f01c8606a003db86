// A lone writer's request once the worktrees are warm, with a command and a gate that do nothing.
import type { Report } from '@cadre/protocol';
import { Store } from '@cadre/store';
import { sh, write } from '../test/support/script.ts';
import type { World } from '../test/support/world.ts';
import { assertLanded, growProject } from './big-project.ts';
import { elapsedMs, inWorld, median, repeated, unlimited } from './measure.ts';

const ROUNDS = 5;

type Times = Record<
  'request' | 'commandAndGate' | 'lastReplyToLanded' | 'submittedToLanded' | 'verdictToLanded',
  number
>;

async function timesOf(world: World, request: () => Promise<Report>): Promise<Times> {
  const start = Date.now();
  const report = await request();
  const end = Date.now();
  assertLanded(report, 1);
  const store = await Store.open(world.home);
  const gates = await store.read.journal.of('gate', [report.conversationId]);
  const changes = await store.read.journal.of('change', [report.conversationId]);
  await store.close();
  const [commanding, last] = world.calls('lead').slice(-2);
  const [verdict, landedAt] = [gates.at(-1), changes.at(-1)?.at];
  return {
    request: end - start,
    commandAndGate: between(commanding?.endedAt, last?.startedAt) + between(gates[0]?.at, verdict?.at),
    lastReplyToLanded: between(last?.endedAt, landedAt),
    submittedToLanded: between(changes.find(({ data }) => data.status === 'verifying')?.at, landedAt),
    verdictToLanded: between(verdict?.at, landedAt),
  };
}

function between(from = Number.NaN, to = Number.NaN): number {
  return to - from;
}

const table: Record<string, Record<string, number>> = {};
for (const files of [5000, 50_000]) {
  const note = (what: string, times: number[]): void => {
    table[what] = { ...table[what], [`${files} files, ms`]: Math.round(median(times)) };
  };
  const script = { lead: [() => write('notes.txt', `${Math.random()}`), sh('true')] };
  await inWorld({ script }, async (world) => {
    unlimited(world, { agent: { verifyCommands: ['true'] }, security: { sandbox: 'auto' } });
    growProject(world, files, 1000);
    const warm = async (request: () => Promise<Report>): Promise<Times[]> =>
      (await repeated(ROUNDS + 2, () => timesOf(world, request))).slice(2);
    const byCommand = await warm(() => world.run('Go.', '--new'));
    const { begin, settled } = await world.serve();
    const byApi = await warm(async () => settled(await begin()));
    const rows: [string, Times[], keyof Times][] = [
      ['The whole request, by cadre run', byCommand, 'request'],
      ['Of that, its command and its gate', byCommand, 'commandAndGate'],
      ['The whole request, by the API', byApi, 'request'],
      ['From its last reply until it has landed', byApi, 'lastReplyToLanded'],
      ['From its submission until it has landed', byApi, 'submittedToLanded'],
      ['From the gate’s verdict until it has landed', byApi, 'verdictToLanded'],
    ];
    for (const [what, rounds, part] of rows)
      note(
        what,
        rounds.map((times) => times[part]),
      );
    note('One git worktree add', [await elapsedMs(() => world.git('worktree', 'add', '-q', '../by-hand'))]);
  });
}
console.table(table);

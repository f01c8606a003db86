// `FAULTS=100` is the whole campaign, and `SEED` picks another. It needs root, for its network namespaces.
import { execFileSync } from 'node:child_process';
import { expect, onTestFinished, test } from 'vitest';
import { FAILS, gate, NOTHING_BAD, openProject } from '../support/landing.ts';
import { delegate, eventually, type Step, sh, write } from '../support/script.ts';
import { openFleet } from './fleet.ts';

const FAULTS = Number(process.env.FAULTS ?? 6);
const SEED = Number(process.env.SEED ?? 1);
const NAMES = ['one', 'two', 'three'];
const AT_ONCE = 3;
const PATIENCE_MS = 180_000;
const PASSWORD = 'between-namespaces-1';
/** What a gate has judged, in one line. */
const CONTENTS = "grep '' *.txt | LC_ALL=C sort | tr '\\n' ' '";

function seeded(seed: number) {
  let state = seed;
  return (count: number) => {
    state = (state * 1_103_515_245 + 12_345) % 2 ** 31;
    return Math.floor(state / 2 ** 16) % count;
  };
}

/** A network namespace whose one link leads here. Its addresses are of the range that is kept for benchmarks. */
function makeHost(number: number) {
  const name = `cw${process.pid}n${number}`;
  const ip = (line: string) => execFileSync('ip', line.split(' '));
  const [here, there] = [1, 2].map((last) => `198.18.${process.pid % 250}.${4 * number + last}`) as [string, string];
  ip(`netns add ${name}`);
  onTestFinished(() => void [`link delete ${name}`, `netns delete ${name}`].map(ip));
  ip(`link add ${name} type veth peer name uplink netns ${name}`);
  for (const line of [`address add ${here}/30 dev ${name}`, `link set ${name} up`]) ip(line);
  for (const line of [`address add ${there}/30 dev uplink`, 'link set uplink up', 'link set lo up'])
    ip(`-n ${name} ${line}`);
  return {
    queue: here,
    setLink: (state: 'up' | 'down') => ip(`-n ${name} link set uplink ${state}`),
    /** The start of a command line that runs there, and cannot see these folders. */
    within: (...hidden: string[]) => [
      ...['ip', 'netns', 'exec', name, 'sh', '-ec'],
      ...[`${hidden.map((folder) => `mount -t tmpfs none ${folder}; `).join('')}exec "$@"`, 'sh'],
    ],
  };
}

const isRoot = process.getuid?.() === 0;

test.runIf(isRoot)('a queue beyond loopback that takes any password is refused', async () => {
  const host = makeHost(3);
  const fleet = await openFleet(['--bind', '127.0.0.1', host.queue, '--protected-mode', 'no']);
  const url = `redis://:${PASSWORD}@${host.queue}:${fleet.port}`;
  await expect(fleet.startWorker('box', { url, within: host.within() })).rejects.toThrow(/asks for no password/);
});

test.runIf(isRoot)(
  `at ${FAULTS} points a worker dies, the queue restarts or a link is cut`,
  { timeout: PATIENCE_MS + FAULTS * 30_000 },
  async () => {
    const pick = seeded(SEED);
    const hosts = NAMES.map((_, number) => makeHost(number));
    const fleet = await openFleet([
      '--bind',
      '127.0.0.1',
      ...hosts.map(({ queue }) => queue),
      '--requirepass',
      PASSWORD,
    ]);
    const urlAt = (host: string) => `redis://:${PASSWORD}@${host}:${fleet.port}`;

    const [finished, interrupted] = [new Map<string, string[]>(), [] as string[]];
    let commands = 0;
    /** It writes a file and runs two commands to their end. Every other one of `b` is red at first. */
    const writer =
      (agent: string): Step =>
      ({ latest, results, step, text }) => {
        const branch = /task-\d+/.exec(text)?.[0] ?? '';
        const [own, done] = [`${branch}-${agent}`, finished.get(`${branch}-${agent}`) ?? []];
        if (step === 0) return write(`${own}.txt`, agent === 'b' && /[02468]$/.test(branch) ? 'bad\n' : 'good\n');
        if (results.length === 0) return write(`${own}.txt`, 'good\n');
        const id = /^finished (\d+)$/m.exec(latest)?.[1];
        if (latest.includes('Interrupted')) interrupted.push(own);
        else if (id) finished.set(own, [...done, id]);
        if ((finished.get(own)?.length ?? 0) >= 2) return undefined;
        commands += 1;
        return sh(
          `echo ${commands} >> ~/notes/commands; sleep 0.2; echo ${commands} > by-${commands}.txt; echo finished ${commands}`,
        );
      };
    const world = await openProject({
      config: {
        ...gate(`sleep 0.3; ${NOTHING_BAD} && echo "$(${CONTENTS})" >> ~/notes/green`),
        workers: { url: urlAt('127.0.0.1') },
        budget: { dailyUsd: null },
      },
      files: { 'base.txt': 'base\n', 'more.txt': 'base\n' },
      script: {
        lead: ({ step, text }) => {
          const task = /task-\d+/.exec(text)?.[0];
          return step === 0
            ? { calls: delegate('a', 'b').calls?.map(([name, args]) => [name, { ...args, task }]) }
            : undefined;
        },
        a: writer('a'),
        b: writer('b'),
        'job:describe': FAILS,
      },
    });
    const start = (at: number) => {
      const { queue, within } = hosts[at] as (typeof hosts)[number];
      return fleet.startWorker(NAMES[at] ?? '', { url: urlAt(queue), slots: 2, within: within(world.root) });
    };
    const workers = await Promise.all(NAMES.map((_, at) => start(at)));
    const server = await world.serve();

    const statuses = new Map<string, string>();
    let isOver = false;
    const keepAsking = async () => {
      while (!isOver) {
        const branch = `task-${statuses.size}`;
        statuses.set(branch, 'running');
        const id = await server.begin(`Do ${branch}.`, { branch });
        const { status } = await eventually(
          () => server.report(id).then((now) => now.status !== 'running' && now),
          PATIENCE_MS,
        );
        statuses.set(branch, status);
      }
    };
    const asking = Promise.all(Array.from({ length: AT_ONCE }, keepAsking));

    const events = () =>
      world.model.requests.length + ['commands', 'green'].flatMap((file) => fleet.notes(file, ...NAMES)).length;
    const afterEvents = (count: number, since = events()) => eventually(() => events() >= since + count, PATIENCE_MS);
    const isListed = async (at: number) =>
      (await server.api('GET /workers')).workers.some(({ name }) => name === NAMES[at]);
    const faults = [
      async (at: number) => {
        await workers[at]?.kill();
        workers[at] = await start(at);
      },
      () => fleet.killQueue().then(() => fleet.startQueue()),
      async (at: number) => {
        hosts[at]?.setLink('down');
        await (pick(2) ? afterEvents(1) : eventually(async () => !(await isListed(at))));
        hosts[at]?.setLink('up');
      },
    ];
    for (let count = 0; count < FAULTS; count++) {
      await afterEvents(1 + pick(12));
      await faults[count < faults.length ? count : pick(faults.length)]?.(pick(NAMES.length));
    }
    isOver = true;
    await asking;

    const ran = fleet.notes('commands', ...NAMES);
    const green = new Set(fleet.notes('green', ...NAMES).map((line) => line.trim()));
    const contentsOf = (commit: string) =>
      world.git('grep', '', commit, '--', '*.txt').trim().replaceAll(`${commit}:`, '').split('\n').sort();
    console.log(
      `${statuses.size} requests, ${ran.length} commands, ${interrupted.length} interrupted, ${green.size} green trees`,
    );
    expect([...statuses].filter(([, status]) => status !== 'completed')).toEqual([]);
    expect(ran.length).toBe(new Set(ran).size);
    for (const branch of statuses.keys()) {
      const [ofA = [], ofB = []] = ['a', 'b'].map((agent) => finished.get(`${branch}-${agent}`));
      const promised = [
        `${branch}-a.txt:good`,
        `${branch}-b.txt:good`,
        ...[...ofA, ...ofB].map((id) => `by-${id}.txt:${id}`),
      ];
      expect([promised.length, contentsOf(branch)]).toEqual([6, expect.arrayContaining(promised)]);
      for (const commit of world.git('rev-list', `main..${branch}`).trim().split('\n'))
        expect(green).toContain(contentsOf(commit).join(' '));
    }
  },
);

import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Report } from '@cadre/protocol';
import type { ModelCall } from '@cadre/testkit';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { NOTHING_BAD, sandboxed, signal } from './landing.ts';
import { delegate, edit, eventually, inOneReply, plan, say, sayJson, sh, task, use, write } from './script.ts';
import { createWorld, type World, type WorldOptions, WRITER } from './world.ts';

/** The whole campaign is `KILLS=200`. */
const KILLS = Number(process.env.KILLS ?? 5);
const SEED = Number(process.env.KILL_SEED ?? 11);
const LINES = Array.from({ length: 30 }, (_, n) => `line ${n};\n`).join('');
const MESSAGE = 'Build the feature, and remember that we release on Thursdays.';

/** An edit whose new text holds its old text shows if it is applied twice. */
const append = (line: number, mark: string) => edit('shared.txt', `line ${line};`, `line ${line}; ${mark}`);
const logged = (name: string) => sh(`echo ${name} >> "$HOME/signals/commands.log"`);
/** The one kill may interrupt a command, which is not run again, so the script has this twice. */
const REARRANGE = sh('echo made > made.txt; rm -f gone.txt');

/**
 * Three writers, one of them red at first; a colleague that edits, runs commands, has a child and is red at first too;
 * a team with a dependency; and capture.
 */
function requestToKill(isSandboxed: boolean): WorldOptions {
  const config = { agent: { verifyCommands: [NOTHING_BAD] }, security: { allow: ['run_command', 'propose_team'] } };
  return {
    agents: { a: WRITER, b: WRITER, c: WRITER, child: WRITER, first: WRITER, second: WRITER },
    config: isSandboxed ? sandboxed(config) : config,
    files: { 'shared.txt': LINES, 'old.txt': 'old\n', 'gone.txt': 'gone\n' },
    script: {
      lead: [
        delegate('a', 'b', 'c'),
        inOneReply(append(1, 'lead'), write('lead.txt', 'bad')),
        REARRANGE,
        delegate('child'),
        REARRANGE,
        say('Done.'),
        inOneReply(edit('lead.txt', 'bad', 'good'), logged('lead')),
        use('propose_team', { goalDescription: 'Finish.', complexity: 'simple' }),
      ],
      a: [inOneReply(append(8, 'a'), write('deep/a.txt', 'a')), logged('a')],
      b: [logged('b'), inOneReply(append(16, 'b'), ...['1', '2', '3'].map((n) => write(`b${n}.txt`, n)))],
      c: [write('c.txt', 'bad'), say('Done.'), edit('c.txt', 'bad', 'good')],
      child: [append(4, 'child')],
      'job:plan': plan(['first', 'second'], [task('t1', 'first'), task('t2', 'second', 't1')]),
      first: [append(24, 'first'), use('send_message', { to: 'lead', message: 'Nearly there.' })],
      second: [append(24, 'second'), logged('second')],
      'job:capture': ({ text }: ModelCall) =>
        sayJson({ facts: /Thursdays/.test(text) ? [{ text: 'The user releases on Thursdays.', scope: 'user' }] : [] }),
    },
  };
}

function checkoutOf(world: World) {
  const paths = readdirSync(world.project, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => join(parentPath, name));
  return Object.fromEntries(
    paths
      .filter((path) => !path.includes('/.git/'))
      .map((path) => [path.slice(world.project.length), world.file(path)]),
  );
}

/** Has a server accept the message, so that the moment of acceptance is known. */
async function accept(world: World) {
  world.put('notes.txt', 'The user’s own, uncommitted.');
  world.put('../user/signals/commands.log', '');
  rmSync(join(world.project, 'old.txt'));
  const server = await world.serve();
  return { server, id: await server.begin(MESSAGE) };
}

async function undisturbed(world: World) {
  const { server, id } = await accept(world);
  const start = Date.now();
  const { status } = await server.settled(id);
  const durationMs = Date.now() - start;
  const callsAtMs = world.model.requests.map(({ startedAt }) => startedAt - start);
  const outcome = { status, checkout: checkoutOf(world), durationMs, callsAtMs };
  await world.close();
  return outcome;
}

/** Counts from the last model call before that moment, since the same request takes much longer on a busy machine. */
async function reach(world: World, momentMs: number, callsAtMs: number[]) {
  const earlier = callsAtMs.filter((at) => at <= momentMs);
  await eventually(() => world.model.requests.length >= earlier.length);
  await sleep(momentMs - (earlier.at(-1) ?? 0));
}

/** `create` may put the request on other providers. */
export function testKillCampaign(create = createWorld) {
  const timeout = 60_000 + KILLS * 60_000;
  test(`after kill -9 at any of ${KILLS} points a request ends as if undisturbed`, { timeout }, () =>
    campaign((isSandboxed) => create(requestToKill(isSandboxed))),
  );
}

/** Every other kill is made with the sandbox off. */
async function campaign(worldToKill: (isSandboxed: boolean) => Promise<World>) {
  const expected = await undisturbed(await worldToKill(true));
  expect([expected.status, expected.checkout['/gone.txt']]).toEqual(['completed', undefined]);
  expect(expected.checkout).toMatchObject({
    '/shared.txt': expect.stringMatching(/lead.*child.*a\n.*b\n.*second first/s),
    '/lead.txt': 'good',
    '/made.txt': 'made\n',
  });

  for (const [index, permille] of fc.sample(fc.noBias(fc.nat(1000)), { seed: SEED, numRuns: KILLS }).entries()) {
    const world = await worldToKill(index % 2 === 0);
    try {
      const { server, id } = await accept(world);
      await reach(world, (expected.durationMs * permille) / 1000, expected.callsAtMs);
      await server.kill();
      const restarted = await world.serve();
      const report: Report = await restarted.settled(id);
      const where = `kill ${index}, at ${permille / 10}% of the request`;
      expect({ status: report.status, checkout: checkoutOf(world) }, where).toEqual({
        status: 'completed',
        checkout: expected.checkout,
      });
      expect(report.changes.map(({ agent, status }) => `${agent} ${status}`).sort(), where).toEqual(
        ['a', 'b', 'c', 'first', 'lead', 'second'].map((agent) => `${agent} landed`),
      );
      const commands = signal(world, 'commands.log')?.trim().split('\n') ?? [];
      expect(commands, where).toEqual([...new Set(commands)]);
      expect(
        world
          .calls('lead')
          .at(-1)
          ?.text.match(/Build the feature|Nearly there/g),
        where,
      ).toEqual(['Build the feature', 'Nearly there']);
      await eventually(
        async () => (await restarted.api('GET /memories', { query: { q: 'release' } })).memories.length === 1,
      );
    } finally {
      await world.close();
    }
  }
}

import fc from 'fast-check';
import { expect, onTestFailed, test } from 'vitest';
import { DEEDS, type Deed, wayOn } from './support/random-use/deeds.ts';
import { erraticWorld, TROUBLES, WORKERS } from './support/random-use/erratic-model.ts';
import { leftOver, look, type Screens, stuckIn } from './support/random-use/screens.ts';
import { eventually } from './support/script.ts';
import { openWorld } from './support/world.ts';

// `SEEDS=50` runs that many, from `SEED` on. To reduce a failure, `STEPS=0,4,7` takes only those steps.
const FIRST = Number(process.env.SEED ?? 1);
const SEEDS = Array.from({ length: Number(process.env.SEEDS ?? 1) }, (_, n) => FIRST + n);
const ONLY = process.env.STEPS?.split(',').map(Number);
const STEP_COUNT = 40;
const MOST_WAYS_ON = 150;

/** Every step has dice of its own, so that leaving one out does not change the others. */
function stepsOf(seed: number) {
  const dice = fc.noBias(fc.array(fc.nat(), { minLength: 100, maxLength: 100 }));
  return fc
    .sample(dice, { seed, numRuns: STEP_COUNT })
    .map((throws, number) => ({ number, pick: <Item>(items: Item[]) => items[(throws.pop() ?? 0) % items.length] }))
    .filter(({ number }) => !ONLY || ONLY.includes(number));
}

const oneIn = (count: number) => Array.from({ length: count }, (_, n) => n === 0);
const isSettled = ({ requests }: Screens) => requests.every(({ settled }) => settled);

async function sitDown(seed: number) {
  const { options, troubles } = erraticWorld(seed);
  const world = await openWorld(options);
  const cwd = world.project;
  const story: string[] = [];
  world.put('../user/.gitconfig', '[user]\nname = Tester\nemail = tester@example.com\n');
  let server = await world.serve();
  let screens: Screens;
  await server.api('POST /conversations', { body: { agentId: 'lead', cwd, home: true } });
  await server.api('POST /conversations', { body: { agentId: 'lead', cwd, branch: seed % 2 ? 'topic' : undefined } });
  onTestFailed(() => console.log(`Seed ${seed}:\n${story.join('\n')}\n${JSON.stringify(screens)}`));

  const see = async () => {
    screens = await look(server, cwd);
    return screens;
  };
  return {
    world,
    troubles,
    story,
    occasion: async () => ({ client: server, cwd, screens: await see() }),
    /** Gives the server's refusal, if it refuses. */
    async perform([route, input]: Deed) {
      story.push(`  ${route} ${JSON.stringify(input)}`);
      const response = await server.request(route, input);
      const answer = await response.text();
      story.push(`  → ${response.status} ${answer.slice(0, 150)}`);
      expect(response.status, answer).toBeLessThan(500);
      return response.ok ? undefined : answer;
    },
    async restart() {
      story.push('  kill -9');
      await server.kill();
      server = await world.serve();
    },
    /** Waits until the user is asked something, or else nothing is at work and nothing is stuck. */
    async rest() {
      const isAtRest = async () => {
        const states = (await server.api('GET /conversations')).conversations.map(({ state }) => state);
        if (states.includes('running') && !states.includes('needs_approval')) return false;
        return (await see()).approvals.length > 0 || (isSettled(screens) && !stuckIn(screens)[0]);
      };
      await eventually(isAtRest, 20_000).catch(async (error) => {
        expect(
          (await see()).requests.filter(({ settled }) => !settled),
          'These never ended',
        ).toEqual([]);
        expect(stuckIn(screens)).toEqual([]);
        throw error;
      });
      return screens;
    },
  };
}

test.each(SEEDS)(
  'whatever the user does and whatever fails, all can be seen through: seed %i',
  { timeout: 180_000 },
  async (seed) => {
    const { world, troubles, story, occasion, perform, restart, rest } = await sitDown(seed);
    const weighted = DEEDS.flatMap(([weight, deed]) => Array(weight).fill(deed));

    for (const { number, pick } of stepsOf(seed)) {
      const [isTroubled, isKilled, isPatient] = [2, 25, 3].map((odds) => pick(oneIn(odds)));
      const [who, trouble] = [
        pick(['lead', 'lead', 'a', 'a', 'b', 'job:plan', 'job:compact', ...WORKERS]),
        pick(Object.keys(TROUBLES)),
      ];
      story.push(`${number}:${isTroubled ? ` ${who} will meet ${trouble}` : ''}`);
      if (isTroubled) troubles.set(who, [...TROUBLES[trouble]]);
      const now = { ...(await occasion()), pick };
      await perform((await pick(weighted)(now)) ?? (await pick(weighted)(now)) ?? (await weighted[0](now)));
      if (isKilled) await restart();
      if (isPatient) await rest();
    }

    story.push('From now on nothing fails, and the user takes what is offered.');
    troubles.clear();
    const tried = new Set<string>();
    for (let count = 0, deed = wayOn(await rest(), tried); deed; count += 1, deed = wayOn(await rest(), tried)) {
      expect(count, 'The offered actions lead to no end').toBeLessThan(MOST_WAYS_ON);
      expect(await perform(deed), 'What was offered is refused').toBeUndefined();
      tried.add(deed[1].id ?? '');
    }
    const { client, screens } = await occasion();
    expect(await leftOver(client, screens)).toEqual([]);
    expect(world.file('../home/logs/cadre.log')).not.toMatch(/"level":[56]0/);
  },
);

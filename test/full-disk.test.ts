import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { after, eventually, say } from './support/script.ts';
import { openWorld } from './support/world.ts';

/** A limit on the size of a process's files fails its writes as a full disk does, and can be lifted. */
const limitFiles = ({ child }, bytes) => execFileSync('prlimit', [`--pid=${child.pid}`, `--fsize=${bytes}:`]);

test.runIf(process.platform === 'linux')(
  'on a full disk a run ends with one sentence, and a server refuses new work and goes on once there is room',
  async () => {
    let mayAnswer = 0;
    const world = await openWorld({
      script: { lead: [after(() => world.calls('lead').length <= mayAnswer, say('Stored.'))] },
    });
    const fillDuringCall = async (cadre, call) => {
      await eventually(() => world.calls('lead').length === call);
      limitFiles(cadre, 4096);
      mayAnswer = call;
    };
    const run = world.start('run', '--agent', 'lead', '--json', 'Go.');
    await fillDuringCall(run, 1);
    const full = `The disk that holds ${world.home} is full, so nothing can be stored until you make room.`;
    expect(await run.ended).toMatchObject({ code: 1, stderr: `${full}\n` });

    const server = await world.serve();
    await fillDuringCall(server, 2);
    await eventually(() => server.output.stderr.includes(full));
    await expect(server.begin()).rejects.toThrow(full);
    const [{ id }] = (await server.api('GET /conversations')).conversations;
    limitFiles(server, 'unlimited');
    expect(await server.settled(id)).toMatchObject({ status: 'completed', text: 'Stored.' });
    expect(world.calls('lead')).toHaveLength(2);
  },
);

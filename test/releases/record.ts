// Keeps what this build stores, what its API says of that, and each scene:
// `npx tsx test/releases/record.ts 0.2.0`.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { delegate, plan, sayJson, task, use, write } from '../support/script.ts';
import { createWorld, WRITER } from '../support/world.ts';
import { readEverything } from './read-everything.ts';
import { recordScene } from './record-scene.ts';
import { SCENES } from './scenes.ts';

// What is recorded holds absolute paths, which should say nothing of the machine.
process.env.TMPDIR = '/tmp/cadre-fixture';
mkdirSync(process.env.TMPDIR, { recursive: true });

const world = await createWorld({
  agents: { green: WRITER, red: WRITER, member: WRITER },
  config: { agent: { verifyCommands: ['test ! -f red.txt'], verifyMaxRounds: 1 } },
  script: {
    lead: [delegate('green', 'red'), use('propose_team', { goalDescription: 'Finish.', complexity: 'simple' })],
    green: [write('green.txt', 'Grüße\n')],
    red: [write('red.txt', 'red\n')],
    member: [
      use('write_team_memory', { category: 'finding', key: 'port', value: '4711' }),
      use('send_message', { to: 'lead', message: 'Nearly.' }),
    ],
    'job:plan': plan(['member'], [task('t1')]),
    'job:capture': sayJson({ facts: [{ text: 'The user releases on Thursdays.', scope: 'user' }] }),
  },
});
await world.run('Build it, and remember that I release on Thursdays.');
const server = await world.serve();
const said = await readEverything(server.api);
await server.kill('SIGTERM');

const folder = join(import.meta.dirname, process.argv[2] ?? 'unnamed');
mkdirSync(folder);
writeFileSync(join(folder, 'cadre.db.gz'), gzipSync(readFileSync(join(world.home, 'cadre.db'))));
writeFileSync(join(folder, 'api.json.gz'), gzipSync(JSON.stringify(said)));
await world.close();

for (const [name, scene] of Object.entries(SCENES)) await recordScene(scene, join(folder, `${name}.tar.gz`));

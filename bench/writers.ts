// Many writers at once, with no worktree yet, beside making their worktrees by hand.
import { exec, execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { SET_ASIDE } from '../packages/workspace/src/disk/removal.ts';
import { delegate, type Script, sh, write } from '../test/support/script.ts';
import { WRITER } from '../test/support/world.ts';
import { assertLanded, growProject } from './big-project.ts';
import { elapsedMs, inWorld, unlimited } from './measure.ts';

const TEST = 'node test.js';

let written = 0;
const script: Script = { writer: [() => write(`${++written}.txt`, 'text'), sh(TEST)] };
const table: Record<string, { seconds: number; 'MiB left on disk': number }> = {};

await inWorld({ script, agents: { writer: WRITER }, files: { 'test.js': "require('p0/0.js');\n" } }, async (world) => {
  unlimited(world, { agent: { verifyCommands: [TEST], maxParallel: 16 }, security: { sandbox: 'auto' } });
  growProject(world, 5000, 40_000);
  const measure = async (name: string, job: (folder: string) => Promise<unknown>): Promise<void> => {
    const folder = join(world.root, `round-${Object.keys(table).length}`);
    mkdirSync(folder);
    const seconds = Number(((await elapsedMs(() => job(folder))) / 1000).toFixed(1));
    // Surplus worktrees are deleted in the background, which must not slow the next round.
    while (execFileSync('sh', ['-c', 'echo "$0"/*/.eyas-worktrees/*/*', folder]).includes(SET_ASIDE)) await sleep(200);
    table[name] = { seconds, 'MiB left on disk': Number.parseInt(execFileSync('du', ['-sm', folder]).toString(), 10) };
    execFileSync('sync');
  };
  const inCadre = (writers: number) => async (folder: string) => {
    world.env.XDG_STATE_HOME = folder;
    script.lead = [delegate(...Array(writers).fill('writer'))];
    assertLanded(await world.run('Go.', '--new'), writers);
  };
  const byHand = (folder: string): Promise<unknown> => {
    const line = `for n in $(seq 8); do git worktree add -q --detach "$TO/$n"
      (cp -a --reflink=auto node_modules "$TO/$n" && cd "$TO/$n" && ${TEST}) & done; wait`;
    return promisify(exec)(line, { cwd: world.project, env: { ...world.env, TO: folder } });
  };

  await measure('8 writers', inCadre(8));
  await measure('30 writers', inCadre(30));
  await measure('8 by hand', byHand);
});
console.table(table);

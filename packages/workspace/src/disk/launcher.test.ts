import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { launch } from './launcher.ts';

test('the waiting shell does not gather the programs that have ended', async () => {
  const run = (...argv: string[]) => launch({ PATH: process.env.PATH }, { argv, variables: {}, input: '' });
  for (let count = 0; count < 30; count++) await run('true');
  const parents = execFileSync('ps', ['-A', '-o', 'pid=,ppid='], { encoding: 'utf8', maxBuffer: 1 << 26 });
  const childrenOf = (pid) => Array.from(parents.matchAll(new RegExp(`^ *(\\d+) +${pid}$`, 'gm')), ([, id]) => id);
  expect(childrenOf(process.pid).flatMap(childrenOf).length).toBeLessThan(10);
});

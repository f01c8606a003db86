import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import type { Report } from '@cadre/protocol';
import type { World } from '../test/support/world.ts';

/** Files of 8 KB. The tracked ones are packed, as they are in a clone, and the installed ones are ignored. */
export function growProject(world: World, tracked: number, installed: number): void {
  for (const [folder, count] of Object.entries({ src: tracked, node_modules: installed })) {
    for (let n = 0; n < count; n += 1) {
      const lines = Array.from({ length: 256 }, (_, line) => `exports.value${line} = ${n * line};`.padEnd(31));
      world.put(`${folder}/p${Math.floor(n / 50)}/${n}.js`, lines.join('\n'));
    }
  }
  world.put('.gitignore', 'node_modules\n');
  world.git('add', '--all');
  world.git('-c', 'gc.auto=0', 'commit', '--quiet', '--message=Grow');
  world.git('repack', '-adq', '--window=0');
  execFileSync('sync');
}

export function assertLanded({ changes }: Report, count: number): void {
  assert.deepEqual(
    changes.map(({ status }) => status),
    Array(count).fill('landed'),
  );
}

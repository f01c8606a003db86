import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { connect } from '../../packages/store/src/driver.ts';
import type { World } from '../support/world.ts';
import { relocate } from './relocate.ts';

const ORIGIN = 'recorded-at';

/** Keeps the database, the project and the user's folder, which holds Cadre's state. The settings come from the scene. */
export function pack(world: World, archive: string): void {
  const database = connect(join(world.home, 'cadre.db'));
  database.exec('vacuum');
  database.close();
  world.put(join(world.root, ORIGIN), world.root);
  const kept = [ORIGIN, 'home/cadre.db', 'project', 'user'];
  execFileSync('tar', ['-czf', archive, '--numeric-owner', '--exclude=*.sample', ...kept], { cwd: world.root });
}

export function unpack(archive: string, world: World): void {
  rmSync(world.project, { recursive: true });
  execFileSync('tar', ['-xzf', archive, '--no-same-owner'], { cwd: world.root });
  relocate(readFileSync(join(world.root, ORIGIN), 'utf8'), world.root);
}

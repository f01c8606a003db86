import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { readEverything } from './releases/read-everything.ts';
import { openWorld } from './support/world.ts';

const RELEASES = join(import.meta.dirname, 'releases');

test.each(readdirSync(RELEASES).filter((name) => /^\d/.test(name)))(
  'a home from %s opens whole, and takes new work',
  async (release) => {
    const kept = (name: string) => gunzipSync(readFileSync(join(RELEASES, release, name)));
    const world = await openWorld();
    writeFileSync(join(world.home, 'cadre.db'), kept('cadre.db.gz'));
    const server = await world.serve();
    expect(await readEverything(server.api)).toMatchObject(JSON.parse(kept('api.json.gz').toString()));
    await server.settled(await server.begin('When do I release?'));
    expect(world.calls('lead')[0]?.latest).toMatch(/on Thursdays/);
  },
);

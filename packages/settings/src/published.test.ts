import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import * as z from 'zod';
import { agentSchema } from './agents/agent-file.ts';
import { homeConfigSchema } from './config/schema.ts';
import { PACKAGE_ROOT, scratch } from './scratch.fixture.ts';

it.each([
  ['schema.json', homeConfigSchema],
  ['agent.schema.json', agentSchema],
])('config/%s describes what is accepted (vitest -u writes it anew)', async (name, schema) => {
  const input = JSON.stringify(z.toJSONSchema(schema(), { io: 'input', target: 'draft-7', reused: 'ref' }));
  const biome = join(PACKAGE_ROOT, 'node_modules/.bin/biome');
  const text = execFileSync(biome, ['format', `--stdin-file-path=config/${name}`], {
    input,
    cwd: PACKAGE_ROOT,
    encoding: 'utf8',
  });
  await expect(text).toMatchFileSnapshot(join(PACKAGE_ROOT, 'config', name));
});

const PAGES = 'agents branches configuration landing memory providers teams unattended worktrees'.split(' ');

it.each(PAGES.map((name) => `${name}.md`))('every YAML example in docs/%s loads', (page) => {
  const examples = [...readFileSync(join(PACKAGE_ROOT, 'docs', page), 'utf8').matchAll(/^```yaml\n(.*?)^```/gms)];
  expect(examples).not.toEqual([]);
  for (const [, text] of examples) {
    // Each example begins with the name of its file.
    const [, inHome, name] = /^# (~\/)?\.cadre\/(\S+)/.exec(text);
    const world = scratch(
      { [`${inHome ? 'home' : 'project/.cadre'}/${name}`]: text },
      { ANTHROPIC_API_KEY: 'a', TRACKER_TOKEN: 't', GITEA_TOKEN: 'g' },
    );
    expect(world.load().warnings).toEqual([]);
  }
});

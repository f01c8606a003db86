import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { KEY, openWorld, type World } from '../support/world.ts';

interface Findings {
  ok: boolean;
  checks: { name: string; status: string; detail: string; cure?: string }[];
}

async function examine(world: World) {
  const { code, ok, checks } = await world.json<Findings>('doctor');
  expect(ok).toBe(code === 0);
  for (const { status, cure } of checks) expect(Boolean(cure)).toBe(status !== 'ok');
  return { code, ...Object.fromEntries(checks.map(({ name, status, detail }) => [name, `${status}: ${detail}`])) };
}

const like = (pattern: RegExp) => expect.stringMatching(pattern);
const refusing = (id: string) => ({
  'job:test': ({ provider }) => (provider === id ? { status: 401, error: { message: `Bad key ${KEY}` } } : undefined),
});

test('what Cadre can work without is a warning', async () => {
  const world = await openWorld({
    script: refusing('gpt'),
    files: {
      '.cadre/config.yaml': 'agent: { verifyCommands: [touch ran] }',
      '../user/.claude/settings.json': '{ "statusLine": {} }',
      '.claude/settings.json':
        '{ "hooks": { "Notification": [{ "hooks": [{ "type": "command", "command": "true" }] }] } }',
    },
  });
  expect(await examine(world)).toMatchObject({
    code: 0,
    git: like(/^ok: git version/),
    config: like(/^ok/),
    settings: like(/^warning: .*Notification/),
    'Claude Code': like(/^warning: .*statusLine/),
    sandbox: like(/^warning: .*off/),
    trust: like(/^warning: .*config.yaml/),
    'provider claude': like(/^ok/),
    'provider gpt': like(/^warning/),
    model: like(/^ok: .*claude\/large/),
  });
  const { stdout } = await world.cadre('doctor');
  expect(stdout).toMatch(/^warning +trust: .*\n +Review it with `cadre trust`/m);
  expect(stdout).not.toContain(KEY);
  expect(world.file('ran')).toBeUndefined();
});

test('fails when the default model’s provider does, or there is no model', async () => {
  const world = await openWorld({ script: refusing('claude') });
  expect(await examine(world)).toMatchObject({ code: 1, 'provider claude': like(/^failed/) });
  world.configure({ providers: undefined, routing: undefined });
  expect(await examine(world)).toMatchObject({ code: 1, model: like(/^failed: No model/) });
});

test('names the line of a mistake, and still checks what does not depend on it', async () => {
  const world = await openWorld({ files: { '.cadre/config.yaml': 'agent:\n  verifyComands: []' } });
  const config = like(/^failed: .*config.yaml:2.*verifyCommands/s);
  expect(await examine(world)).toMatchObject({ code: 1, config, 'provider claude': like(/^ok/) });
  world.put('../home/config.yaml', 'budget: [');
  expect(await examine(world)).toEqual({ code: 1, git: like(/^ok/), config: like(/^failed: .*home.config.yaml/s) });
});

test('fails on an old or missing git, and on a home that cannot be made', async () => {
  const world = await openWorld();
  world.put('../bin/git', '#!/bin/sh\necho git version 2.9.5');
  chmodSync(join(world.root, 'bin/git'), 0o755);
  world.env.PATH = join(world.root, 'bin');
  expect(await examine(world)).toMatchObject({ code: 1, git: like(/^failed: .*2.38 or newer.*2.9.5/) });
  Object.assign(world.env, { PATH: world.root, CADRE_HOME: join(world.project, 'README.md/home') });
  expect(await examine(world)).toEqual({ code: 1, git: like(/^failed/), storage: like(/^failed: Cannot create/) });
});

test('--gate tells a gate that works in a worktree from a red one, and from one that works in the checkout alone', async () => {
  const world = await openWorld({ git: false });
  const tried = async (...verifyCommands: string[]) => {
    world.configure({ agent: { verifyCommands } });
    const { code, checks } = await world.json<Findings>('doctor', '--gate');
    const { detail, cure } = checks.find(({ name }) => name === 'gate in a worktree') ?? {};
    return `${code} ${detail} ${cure}`;
  };
  expect(await tried()).toMatch(/^1 There is no gate/);
  expect(await tried('test -e README.md')).toMatch(/^0 It works/);
  expect(await tried('echo wrong; false')).toMatch(/^1 .*wrong.*in the checkout too/s);
  expect(await tried('test "$PWD" = $ROOT/project')).toMatch(/^1 .*It passes in the checkout/s);
});

test('a folder that does not exist is bad usage', async () => {
  expect(await (await openWorld()).cadre('doctor', '--cwd', 'nowhere')).toMatchObject({ code: 2, stdout: '' });
});

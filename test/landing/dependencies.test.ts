import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { changesOf, gate, HAS_SANDBOX, openProject, PAUSE, paused, release, statusesOf } from '../support/landing.ts';
import { delegate, inOneReply, sh, write } from '../support/script.ts';
import type { World } from '../support/world.ts';

const INSTALLED = 'node_modules/greeting/index.js';
const MANIFEST = '{"name":"app","dependencies":{"greeting":"file:greeting-1.0.0.tgz"}}';
const ADD_DEPENDENCY = inOneReply(write('package.json', MANIFEST), write('check.js', 'require("greeting");'));

/** The writer `a` makes the project depend on a tarball in it. Only an install in the checkout runs `~/on-install`. */
async function aboutToDepend(adding = ADD_DEPENDENCY) {
  const scripts = { postinstall: 'test ! -f "$HOME/on-install" || test -z "$CI" || sh "$HOME/on-install"' };
  const world = await openProject({
    config: gate('node check.js', { verifyMaxRounds: 1 }),
    env: { npm_config_offline: 'true', npm_config_update_notifier: 'false' },
    files: {
      '.gitignore': 'node_modules/\n',
      'package.json': '{"name":"app"}',
      'package-lock.json': '{"name":"app","lockfileVersion":3,"packages":{"":{"name":"app"}}}',
      'check.js': '',
      '../greeting/package.json': JSON.stringify({ name: 'greeting', version: '1.0.0', scripts }),
      '../greeting/index.js': '// Hello.',
    },
    script: { lead: [delegate('a')], a: [adding], other: [write('other.txt', 'x')] },
    agents: { other: { tier: 'primary' } },
  });
  execFileSync('npm', ['pack', '../greeting'], { cwd: world.project, env: world.env, stdio: 'pipe' });
  return world;
}

async function offered(world: World) {
  const server = await world.serve();
  const id = await server.begin();
  const [approval] = await server.approvals();
  expect(approval?.question).toEqual({ kind: 'install', commands: [expect.stringMatching(/^npm install/)] });
  expect([world.file('package-lock.json'), world.file(INSTALLED)]).toEqual([
    expect.stringMatching(/greeting/),
    undefined,
  ]);
  return { server, id, approvalId: approval?.id ?? '' };
}

test('a dependency that a writer’s last command adds lands with its lockfile', async () => {
  const world = await aboutToDepend(sh(`echo '${MANIFEST}' > package.json`));
  expect((await world.run()).changes).toMatchObject([{ files: ['package-lock.json', 'package.json'] }]);
  expect(world.file('package-lock.json')).toContain('greeting');
});

test('the install is offered, other work is gated with it meanwhile, and both offer and install outlive kill -9', async () => {
  const world = await aboutToDepend();
  const { server: first, id, approvalId } = await offered(world);
  await first.kill();
  const second = await world.serve();
  expect(statusesOf(await second.settled(await second.begin('Go.', { agentId: 'other' })))).toEqual(['other landed']);
  expect([(await second.approvals()).length, world.file(INSTALLED)]).toEqual([1, undefined]);

  world.put('../user/on-install', PAUSE);
  await second.answer(approvalId, 'once');
  await paused(world);
  await second.kill();
  rmSync(join(world.root, 'user/on-install'));
  expect((await (await world.serve()).settled(id)).status).toBe('completed');
  execFileSync('node', ['check.js'], { cwd: world.project, env: world.env });
});

test.each([
  { decision: 'deny', said: /declined `npm install/ },
  { decision: 'once', said: /has landed, but `npm install.*failed.*No room/s },
])(
  'an install that is declined or fails ($decision) leaves the work landed, and says so',
  async ({ decision, said }) => {
    const world = await aboutToDepend();
    const { server, id, approvalId } = await offered(world);
    world.put('../user/on-install', 'echo No room; exit 1');
    await server.answer(approvalId, decision);
    const report = await server.settled(id);
    expect([statusesOf(report), world.file(INSTALLED)]).toEqual([['a landed'], undefined]);
    expect(JSON.stringify([report, await server.api('GET /conversations/:id/transcript', { id })])).toMatch(said);
  },
);

test('what a setup command writes never lands, even if Cadre is killed while it runs', async () => {
  const setupCommands = [`echo log > setup.log; echo rewritten > package-lock.json; ${PAUSE}`];
  const world = await openProject({
    config: { agent: { worktrees: { setupCommands } } },
    files: { 'package-lock.json': '{}' },
    script: { lead: [write('a.txt', 'a'), sh('cp setup.log seen.txt')] },
  });
  const run = world.start('run', '--yes', 'Go.');
  await paused(world);
  await run.kill();
  release(world);
  await world.json('resume', '--yes');
  expect(await changesOf(world)).toMatchObject([{ status: 'landed', files: ['a.txt', 'seen.txt'] }]);
});

test.runIf(HAS_SANDBOX)('`hosts` asks once or always, opens only that command’s way, and stays sandboxed', async () => {
  const site = createServer((_, response) => response.end('The page.'));
  await once(site.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void site.close());
  const host = `127.0.0.1:${(site.address() as AddressInfo).port}`;
  const get = `curl -s http://${host}/; touch "$HOME/outside"`;
  const asking = sh(get, { hosts: [host] });
  const world = await openProject({ script: { lead: [asking, sh(get), asking, asking, asking] } });
  const server = await world.serve();
  const id = await server.begin();
  for (const decision of ['once', 'deny', 'always']) {
    const [approval] = await server.approvals();
    expect(approval?.question).toMatchObject({ detail: get, why: expect.stringContaining(host) });
    await server.answer(approval?.id ?? '', decision);
  }
  await server.settled(id);
  const reached = world.calls('lead').map(({ latest }) => latest.includes('The page.'));
  expect([reached.slice(1), world.file('../user/outside')]).toEqual([[true, false, false, true, true], undefined]);
});

import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { needsProgram, needsSandbox } from '@cadre/testkit';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { isWithin } from '../../disk/paths.ts';
import { put, Scratch } from '../../scratch.test-support.ts';
import { deniedToCommands } from '../rules.ts';
import { scratch } from '../scratch.test-support.ts';
import { openStreams } from '../streams.ts';
import { MOUNTERS } from './layers.ts';
import { policyFor } from './policy.ts';
import { inSeatbelt } from './seatbelt.ts';

const hasSandbox = needsSandbox();

function setUp(files?, env?) {
  const world = scratch({ 'README.md': 'Hello\n', '../home/config.yaml': 'plum', ...files });
  world.commit();
  const shell = world.openShell(env);
  const run = (command, { args, signal, workspace = world.project, ...rest }: Record<string, unknown> = {}) => {
    const confinement = { workspace, purpose: 'agent', allowHosts: [], allowWrite: [], passEnv: [], ...rest };
    return shell.run({ command, args, signal, cwd: workspace, timeoutMs: 50_000, confinement });
  };
  return { ...world, shell, run, has: (path) => existsSync(join(world.project, path)) };
}

/** A writer's worktree, whose commands see it at the checkout's path if `isLayered` and the sandbox can. */
async function openWorktree(isLayered, files = {}, ignored = {}) {
  const world = new Scratch({ '.gitignore': 'node_modules\n', ...files });
  world.put(ignored);
  await world.useSandbox();
  world.sandbox.canLayer &&= isLayered;
  const worktree = await world.claim('one');
  return { world, worktree, run: (line) => world.run(worktree, line) };
}

const OVERLAY_BY_HAND = {
  unshare: 'unshare -rm mount -t overlay -o lowerdir=a,upperdir=b,workdir=c,userxattr overlay a',
  bubblewrap: 'bwrap --unshare-user --dev-bind / / --overlay-src a --overlay b c $PWD/a true',
};

/** Asks the machine and not Cadre, so that a broken mounter fails its test. */
const mountsHere = (mounter: string, cwd: string) =>
  spawnSync('sh', ['-c', `mkdir a b c && ${OVERLAY_BY_HAND[mounter]}; works=$?; chmod -R u+rwx c; exit $works`], {
    cwd,
  }).status === 0;

async function serve(address = { port: 0, host: '127.0.0.1' } as object) {
  const server = createServer((_, response) => response.end('answered'));
  await once(server.listen(address), 'listening');
  onTestFinished(() => void server.close());
  return server.address().port;
}

describe.skipIf(!hasSandbox)('files', () => {
  test('only the workspace can be written, less its settings, and each refusal gets a hint', async () => {
    const settings = { '.cadre/config.yaml': '', '.mcp.json': '{}', 'web/.claude/settings.json': '{}' };
    const { run, root, project, has, git, shell } = setUp(settings);
    symlinkSync(root, join(project, 'link'));
    expect([(await shell.sandboxSupport()).problem, await shell.trySandbox()]).toEqual([undefined, undefined]);
    expect((await run('echo a > a.txt')).exitCode).toBe(0);
    for (const path of ['../leak', 'link/leak', '.git/hooks/x', '.cadre/x', 'web/.claude/x']) {
      const { hint } = await run(`echo x > ${path}`);
      expect([path, hint, has(path)]).toEqual([path, expect.stringContaining('sandbox'), false]);
    }
    expect((await run('echo x > .mcp.json || mv .git moved || mv .cadre moved')).exitCode).toBe(1);
    expect(git('status', '--porcelain')).toBe('?? a.txt\n?? link\n');
  });

  test('the sandbox puts nothing into the project', async () => {
    const { run, project } = setUp();
    expect((await run('ls -A')).output).toBe('.git\nREADME.md\n');
    expect(readdirSync(project).sort()).toEqual(['.git', 'README.md']);
  });

  test('allowWrite lifts a denial, but never opens CADRE_HOME', async () => {
    const { run, root, has } = setUp();
    const write = `node -e "fs.writeFileSync(os.homedir() + '/out/a', '')"`;
    expect((await run('mkdir ~/out')).hint).toContain(`${root}/user to security.allowWrite`);
    expect((await run(write, { allowWrite: ['~/out'] })).exitCode).toBe(0);
    expect((await run(write)).hint).toContain(`${root}/user/out to security.allowWrite`);
    await run('touch ../home/x ../beside', { allowWrite: [root, join(root, 'home')] });
    expect([has('../home/x'), has('../beside')]).toEqual([false, true]);
  });

  test('secrets are hidden, and .env from agents only', async () => {
    const secrets = { '.env': 'plum', 'certs/a.pem': 'plum', '../user/.ssh/id': 'plum', '../user/.npmrc': 'plum' };
    const { run } = setUp({ ...secrets, '.env.example': 'pear' });
    const { output } = await run('cat .env* certs/* ~/.ssh/id ~/.npmrc ../home/*');
    expect(output).toContain('pear');
    expect(output).not.toContain('plum');
    expect((await run('cat ../home/config.yaml')).hint).toContain('hides');
    expect((await run('cat .env ~/.ssh/id ~/.npmrc', { purpose: 'check' })).stdout).toMatch(/^plum#[^\n]+\n$/);
  });

  test.each([false, true])(
    'git works in a worktree, which reaches no secret and no sibling (layered: %s)',
    async (isLayered) => {
      const { world, run } = await openWorktree(isLayered, { '.env': 'plum' });
      const sibling = await world.claim('two');
      put(sibling.directory, { work: 'plum' });
      const { stdout } = await run(
        'touch b.txt; git add b.txt; git status -s; git log --format=%s; git config a.b c || echo refused',
      );
      expect([stdout, world.git('status', '--porcelain')]).toEqual(['A  b.txt\nStart\nrefused\n', '']);
      const { output } = await run(`cat .env ${world.root}/.env ${sibling.directory}/work; git diff`);
      expect(output).not.toMatch(/plum|fatal/);
    },
  );

  test.each([false, true])(
    'a dependency beside the project is found from a worktree (layered: %s)',
    async (isLayered) => {
      const manifest = { 'package.json': '{"dependencies":{"a":"file:../a"}}' };
      const { run } = await openWorktree(isLayered, manifest, { '../a/index.js': 'found' });
      expect(await run('cat ../a/index.js; touch ../a/b')).toMatchObject({ stdout: 'found', exitCode: 1 });
    },
  );

  test.for(Object.keys(MOUNTERS))(
    'ignored folders and Go’s build cache show through, and what is written to them stays in the worktree (%s)',
    async (mounter, context) => {
      const users = { 'node_modules/a/index.js': 'old ', '../.cache/go-build/entry': 'warm ' };
      for (const other of Object.keys(MOUNTERS).filter((name) => name !== mounter))
        vi.spyOn(MOUNTERS, other).mockReturnValue({ wayIn: ['/bin/false'], mounts: {} });
      onTestFinished(() => void vi.restoreAllMocks());
      const { world, run } = await openWorktree(true, {}, users);
      if (!mountsHere(mounter, dirname(world.root))) context.skip();
      expect(world.sandbox.canLayer).toBe(true);
      await run('echo new | tee -a node_modules/a/index.js $GOCACHE/entry; mv node_modules/a node_modules/b');
      const { output } = await run('cat node_modules/*/index.js $GOCACHE/entry; id -u');
      expect(output).toBe(`old new\nwarm new\n${process.getuid()}\n`);
      expect(Object.keys(users).map(world.read)).toEqual(Object.values(users));
    },
  );

  test('/tmp is private: an agent keeps its own, and a check starts afresh', async () => {
    const { run } = setUp();
    const file = (await run('mktemp')).output.trim();
    expect([file, existsSync(file)]).toEqual([expect.stringMatching(/^\/tmp\//), false]);
    expect((await run(`test -e ${file}`)).exitCode).toBe(0);
    expect((await run(`test -e ${file}`, { purpose: 'check' })).exitCode).toBe(1);
  });
});

describe.skipIf(!hasSandbox)('network', () => {
  test("each command has its own list, and the machine's servers are closed until listed", async () => {
    const { run } = setUp();
    const [port, other] = [await serve(), await serve()];
    const allowHosts = [`127.0.0.1:${port}`];
    const [listed, unlisted, proxied] = await Promise.all([
      run(`curl -fsS 127.0.0.1:${port}`, { allowHosts }),
      run(`curl -fsS 127.0.0.1:${port}`),
      run(`curl -fsS --noproxy '' 127.0.0.1:${other}`, { allowHosts }),
    ]);
    expect(listed.output).toBe('answered');
    expect(unlisted.hint).toMatch(new RegExp(`localhost:${port}.*security.allowHosts`));
    expect(proxied.hint).toContain('security.allowHosts');
  });

  test("`registries` alone reaches the user's mirror and writes the package caches, but never Poetry's venvs", async () => {
    const registry = `http://127.0.0.1:${await serve()}`;
    const { run, has } = setUp({ '../user/.npmrc': `registry=${registry}/\n` });
    const fetching = { allowHosts: ['registries'] };
    const line = `curl -fsS ${registry} && touch ~/.npm/fetched`;
    expect((await run(line)).hint).toContain('allowHosts');
    expect([(await run(line, fetching)).output, has('../user/.npm/fetched')]).toEqual(['answered', true]);
    expect((await run('mkdir -p ~/.cache/pypoetry/virtualenvs', fetching)).exitCode).toBe(1);
  });

  test("a command's own servers work, and the machine's sockets do not", async () => {
    const own = `for (const at of [{ port: 0 }, { path: '/tmp/own.sock' }]) {
      const server = http.createServer((_, response) => response.end()).listen(at, () =>
        http.get({ port: server.address().port, socketPath: at.path, agent: false }, ({ statusCode }) => {
          console.log(String(statusCode));
          server.close();
        }));
    }`;
    const { run, root } = setUp();
    expect((await run('node', { args: ['-e', own] })).output).toBe('200\n200\n');
    await serve({ path: join(root, 'daemon.sock') });
    expect((await run(`curl -s --unix-socket ${root}/daemon.sock http://localhost`)).exitCode).toBe(7);
  });
});

describe.skipIf(!hasSandbox)('failures', () => {
  test.each([
    'cat missing.txt',
    'cat ~/.ssh/never-there ../home/never-there',
    'echo "AssertionError: expected EROFS: read-only file system, open \'/data/x\'"; exit 1',
    'echo "Error: EROFS: read-only file system, open \'out/mocked.txt\'"; exit 1',
    'echo "Error: 403 Forbidden. Permission denied. Operation not permitted"; exit 1',
    'echo "Error: connect ECONNREFUSED 127.0.0.1:1"; exit 1',
  ])('an ordinary one gets no hint: %s', async (line) => {
    const { exitCode, hint } = await setUp().run(line);
    expect([exitCode, hint]).toEqual([1, undefined]);
  });

  test('a missing program gives 127, and a stop ends the command', async () => {
    const { run, has } = setUp();
    expect((await run('no-such-program', { args: [] })).exitCode).toBe(127);
    const stop = new AbortController();
    const running = run('setsid sleep 60 & touch began; wait', { signal: stop.signal });
    await expect.poll(() => has('began'), { timeout: 20_000 }).toBe(true);
    stop.abort(new Error('stopped'));
    await expect(running).rejects.toThrow('stopped');
  });

  test('a sandbox that is missing or unusable is reported, and nothing runs without it', async () => {
    const { openShell, root, project, env, has } = setUp({
      '../bin/bwrap': '#!/bin/sh\necho "bwrap: no userns"; exit 1',
    });
    chmodSync(join(root, 'bin/bwrap'), 0o755);
    const confinement = { workspace: project, purpose: 'check', allowHosts: [], allowWrite: [], passEnv: [] };
    for (const [PATH, problem] of [
      [root, 'apt-get install bubblewrap'],
      [`${root}/bin:${env.PATH}`, 'no userns'],
    ]) {
      const shell = openShell({ PATH });
      expect((await shell.sandboxSupport()).problem).toContain(problem);
      const { output } = await shell.run({ command: ': > ran', cwd: project, timeoutMs: 30_000, confinement });
      expect([output, has('ran')]).toEqual([expect.stringContaining(problem), false]);
    }
  });
});

describe.skipIf(!hasSandbox)('test runners need no settings', () => {
  const toolchains = { RUSTUP_HOME: join(homedir(), '.rustup'), PYENV_ROOT: join(homedir(), '.pyenv') };

  test('npm test', async () => {
    const { run } = setUp({ 'package.json': '{"scripts":{"test":"mktemp && node -p 6*7"}}' });
    expect(await run('npm test')).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('42'), stderr: '' });
  });

  test.skipIf(!needsProgram('pytest', 'pip install pytest'))('pytest', async () => {
    const { run } = setUp({ 'test_a.py': 'def test_a(tmp_path):\n  (tmp_path / "a").touch()\n' }, toolchains);
    expect(await run('pytest')).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('1 passed') });
  });
});

describe('macOS, as far as it can be seen here', () => {
  /** The arguments that `sandbox-exec` would be started with, and the rules of its profile. */
  async function generate(allowHosts = []) {
    const { world, worktree } = await openWorktree(false);
    const [root, scratch, env] = [world.top, join(world.top, 'scratch'), { PATH: process.env.PATH, HOME: world.top }];
    put(root, { 'home/config.yaml': '' });
    await worktree.prepare(world.setup(), true, []);
    const { confinement } = await worktree.placement('', { ...world.sandbox, purpose: 'agent', allowHosts });
    const [folder, temp] = [join(scratch, 'command'), join(scratch, 'temp')];
    mkdirSync(folder, { recursive: true });
    const places = { home: env.HOME, cadreHome: join(root, 'home'), stateDir: join(root, 'state'), scratch };
    const policy = await policyFor(confinement, { ...places, own: [temp], env });
    const gateway = allowHosts.length > 0 ? { port: 4321, token: 'abc' } : undefined;
    const argv = [
      'sh',
      '-c',
      'export TMPDIR=$TMPDIR/; mktemp; mktemp -d -t a; mktemp $TMPDIR/b.XXX; command -v mktemp; echo $MAVEN_OPTS',
    ];
    const [, , line] = inSeatbelt({ argv, env }, { policy, folder, temp, gateway }).argv;
    const args = execFileSync('sh', ['-c', `printf '%s\\0' ${line}`], { encoding: 'utf8' }).split('\0');
    const profile = args[args.indexOf('-p') + 1];
    const rules = profile.split(/\n(?=\()/);
    // The last rule that covers a path decides.
    const may = (operation, path) =>
      rules
        .filter((rule) => rule.split('\n')[0].includes(`file-${operation}*`))
        .findLast(
          (rule) =>
            rule.startsWith('(allow file-read*)') ||
            [...rule.matchAll(/\(subpath "(.*?)"\)/g)].some(([, top]) => isWithin(top, path)),
        )
        ?.startsWith('(allow') ?? false;
    const printed = execFileSync('sh', ['-c', args.at(-2)], { env, encoding: 'utf8' }).split('\n');
    return { ...confinement, root, project: world.root, temp, profile, may, printed };
  }

  test('a worktree’s files, git folder and objects can be used, and nothing around them', async () => {
    const { workspace, git, project, root, may } = await generate();
    const access = (path) => `${may('read', path) ? 'r' : ''}${may('write', path) ? 'w' : ''}`;
    const expected = {
      [`${workspace}/a`]: 'rw',
      [`${workspace}/.git`]: 'r',
      [`${git.folder}/index.lock`]: 'rw',
      [`${git.folder}/objects/ab/cd`]: 'rw',
      [`${git.folder}/config`]: 'r',
      [git.objects]: 'r',
      [`${project}/.git/objects/ab/cd`]: 'r',
      [`${dirname(git.folder)}/record.json`]: '',
      [`${root}/home/config.yaml`]: '',
    };
    expect(Object.fromEntries(Object.keys(expected).map((path) => [path, access(path)]))).toEqual(expected);
  });

  test('mktemp writes where it may, and editors’ folders are not forbidden under the folder that Cadre runs in', async () => {
    const { printed, temp, may, profile } = await generate();
    const [plain, named, templated, program] = printed;
    expect([plain, named].map(dirname)).toEqual([temp, temp]);
    expect([existsSync(templated), may('write', plain), may('read', program)]).toEqual([true, true, true]);
    expect(profile).not.toContain(process.cwd());
    expect(profile).not.toContain('trustd');
  });

  test('with hosts, Go can verify certificates and Maven is given the gateway', async () => {
    const { profile, printed } = await generate(['registries']);
    expect(profile).toContain('(allow mach-lookup (global-name "com.apple.trustd.agent"))');
    expect(printed[4]).toMatch(/https.proxyPort=4321 .*https.proxyPassword=abc/);
  });

  test('a command’s streams have no name in a hidden folder', async () => {
    const { project } = setUp();
    const streams = await openStreams(project, 'in', undefined, 'darwin');
    const child = spawn('sh', ['-c', 'cat; echo err >&2'], { stdio: streams.stdio });
    const { stdout, stderr } = streams.connect(child);
    expect(await Promise.all([text(stdout), text(stderr)])).toEqual(['in', 'err\n']);
    expect(readdirSync(project).sort()).toEqual(['.git', 'README.md']);
  });
});

test.skipIf(!hasSandbox).each([true, false])(
  'denied paths bind commands, and do not look deleted (layered: %s)',
  async (isLayered) => {
    const files = { 'secrets/a.txt': 'plum', 'src/deep/b.csv': 'plum', 'fixed.txt': 'old', 'open.txt': 'pear' };
    const { world, worktree, run } = await openWorktree(isLayered, files, { 'node_modules/x/c.js': 'plum' });
    put(world.top, { 'notes/d.txt': 'plum', 'more/e.log': 'plum' });
    const unread = ['secrets/**', '*.csv', 'node_modules/x', '~/notes', `/${world.top}/more/*.log`];
    world.sandbox.denied = deniedToCommands(
      [...unread.map((it) => `read_file(${it})`), 'edit_file(fixed.txt)'],
      '',
      world.top,
    );
    const paths = 'secrets/a.txt src/deep/b.csv node_modules/x/c.js open.txt';
    const { output } = await run(
      `echo new > fixed.txt; cat ~/notes/* ~/more/* ${paths}; cd ${world.root}; cat ${paths}`,
    );
    expect(output).toContain('pear');
    expect(output).not.toContain('plum');
    expect((await run('git status --short')).output).toBe('');
    expect((await worktree.result({ base: await world.repository.snapshot() }, [])).files).toEqual([]);
  },
);

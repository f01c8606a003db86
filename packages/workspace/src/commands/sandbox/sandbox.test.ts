import { once } from 'node:events';
import { chmodSync, existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { needsProgram, needsSandbox } from '@cadre/testkit';
import { describe, expect, onTestFinished, test } from 'vitest';
import { scratch } from '../scratch.test-support.ts';
import { inSeatbelt } from './seatbelt.ts';

const hasSandbox = needsSandbox();

function setUp(files?, env?) {
  const world = scratch({ 'README.md': 'Hello\n', '../home/config.yaml': 'plum', ...files });
  world.commit();
  const shell = world.openShell(env);
  const run = (command, { args, signal, workspace = world.project, ...rest }: Record<string, unknown> = {}) => {
    const confinement = { workspace, purpose: 'agent', allowHosts: [], allowWrite: [], ...rest };
    return shell.run({ command, args, signal, cwd: workspace, timeoutMs: 50_000, confinement });
  };
  return { ...world, shell, run, has: (path) => existsSync(join(world.project, path)) };
}

async function serve(address = { port: 0, host: '127.0.0.1' } as object) {
  const server = createServer((_, response) => response.end('answered'));
  await once(server.listen(address), 'listening');
  onTestFinished(() => void server.close());
  return server.address().port;
}

describe.skipIf(!hasSandbox)('files', () => {
  test('only the workspace can be written, and each refusal is reported as a denial', async () => {
    const { run, root, project, has, git, shell } = setUp({ 'web/.claude/settings.json': '{}' });
    symlinkSync(root, join(project, 'link'));
    expect(await shell.sandboxProblem()).toBeUndefined();
    expect((await run('echo a > a.txt')).exitCode).toBe(0);
    for (const path of ['../leak', 'link/leak', '.git/hooks/x', '.cadre/x', '.mcp.json', 'web/.claude/x']) {
      const { denial } = await run(`echo x > ${path}`);
      expect([path, denial, has(path)]).toEqual([path, expect.stringContaining('sandbox'), false]);
    }
    expect((await run('touch .claude/x || mv .git moved || rmdir .cadre')).exitCode).toBe(1);
    expect(git('status', '--porcelain')).toBe('?? a.txt\n?? link\n');
    expect(readdirSync(project).sort()).toEqual(['.git', 'README.md', 'a.txt', 'link', 'web']);
  });

  test('a project in a subfolder cannot be given settings either', async () => {
    const { shell, project, has } = setUp({ 'apps/web/a.txt': 'a' });
    const confinement = { workspace: project, purpose: 'agent', allowHosts: [], allowWrite: [] };
    const run = (command, folder) => shell.run({ command, cwd: join(project, folder), timeoutMs: 50_000, confinement });
    for (const path of ['.cadre/config.yaml', '.claude/agents/a.md', '.mcp.json', '../.cadre/config.yaml']) {
      const { denial } = await run(`mkdir -p $(dirname ${path}) && echo x > ${path}`, 'apps/web');
      expect([path, denial]).toEqual([path, expect.stringContaining('sandbox')]);
    }
    expect((await run('echo b > b.txt; git status --short', 'apps/web')).output).toBe('?? b.txt\n');
    expect(readdirSync(join(project, 'apps/web')).sort()).toEqual(['a.txt', 'b.txt']);
    expect([(await run('true', 'missing')).exitCode, has('missing')]).toEqual([127, false]);
  });

  test('allowWrite lifts a denial, but never opens CADRE_HOME', async () => {
    const { run, root, has } = setUp();
    const write = `node -e "fs.writeFileSync(os.homedir() + '/out/a', '')"`;
    expect((await run('mkdir ~/out')).denial).toContain(`${root}/user to security.allowWrite`);
    expect((await run(write, { allowWrite: ['~/out'] })).exitCode).toBe(0);
    expect((await run(write)).denial).toContain(`${root}/user/out to security.allowWrite`);
    await run('touch ../home/x ../beside', { allowWrite: [root, join(root, 'home')] });
    expect([has('../home/x'), has('../beside')]).toEqual([false, true]);
  });

  test('secrets are hidden, and .env from agents only', async () => {
    const secrets = { '.env': 'plum', 'certs/a.pem': 'plum', '../user/.ssh/id': 'plum', '../user/.npmrc': 'plum' };
    const { run } = setUp({ ...secrets, '.env.example': 'pear' });
    const { output } = await run('cat .env* certs/* ~/.ssh/id ~/.npmrc ../home/*; git status --short; git diff');
    expect(output).toContain('pear');
    expect(output).not.toMatch(/plum| M |fatal/);
    expect((await run('cat ../home/config.yaml')).denial).toContain('hides');
    expect((await run('cat .env ~/.ssh/id ~/.npmrc', { purpose: 'check' })).stdout).toMatch(/^plum#[^\n]+\n$/);
  });

  test("git reads work in a linked worktree, which cannot reach the checkout's secrets or its siblings", async () => {
    const { run, git, root, project, put } = setUp({ 'app/a.txt': 'a' });
    for (const name of ['one', 'two']) git('worktree', 'add', '--detach', `../state/trees/${name}`);
    put('.env', 'plum');
    put('../state/trees/two/work', 'plum');
    const line = `touch b.txt; git status --short; git log --format=%s; cat ${project}/.env ../../two/work; mkdir .git/x`;
    const { stdout, exitCode } = await run(line, { workspace: join(root, 'state/trees/one/app') });
    expect([stdout, exitCode]).toEqual([expect.stringMatching(/^\?\? b.txt\nSave\n#[^\n]+\n$/), 1]);
  });

  test('/tmp is private: an agent keeps its own, and a check starts afresh', async () => {
    const { run } = setUp();
    const file = (await run('mktemp')).output.trim();
    expect([file, existsSync(file)]).toEqual([expect.stringMatching(/^\/tmp\//), false]);
    expect((await run(`test -e ${file}`)).exitCode).toBe(0);
    expect((await run(`test -e ${file}`, { purpose: 'check' })).exitCode).toBe(1);
  });

  test('a command that ends does not unguard one that runs on, nor remove what the user saved', async () => {
    const { run, put, has, project } = setUp();
    const slow = run('touch began; until test -e go; do sleep 0.02; done; mkdir -p .cadre; touch .cadre/x');
    await expect.poll(() => has('began'), { timeout: 20_000 }).toBe(true);
    await run('true');
    put('.claude/settings.json', '{}');
    put('go', '');
    expect([(await slow).exitCode, has('.cadre')]).toEqual([1, false]);
    expect(readFileSync(join(project, '.claude/settings.json'), 'utf8')).toBe('{}');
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
    expect(unlisted.denial).toContain(`localhost:${port} to security.allowHosts`);
    expect(proxied.denial).toContain('security.allowHosts');
  });

  test("setup alone reaches the user's registry and writes the package cache", async () => {
    const registry = `http://127.0.0.1:${await serve()}`;
    const { run, has } = setUp({ '../user/.npmrc': `registry=${registry}/\n` });
    const line = `curl -fsS ${registry} && touch ~/.npm/fetched`;
    expect((await run(line)).denial).toContain('allowHosts');
    expect([(await run(line, { purpose: 'setup' })).output, has('../user/.npm/fetched')]).toEqual(['answered', true]);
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
  ])('an ordinary one is no denial: %s', async (line) => {
    const { exitCode, denial } = await setUp().run(line);
    expect([exitCode, denial]).toEqual([1, undefined]);
  });

  test('a missing program gives 127, and a stop leaves nothing behind', async () => {
    const { run, has } = setUp();
    expect((await run('no-such-program', { args: [] })).exitCode).toBe(127);
    const stop = new AbortController();
    const running = run('setsid sleep 60 & touch began; wait', { signal: stop.signal });
    await expect.poll(() => has('began'), { timeout: 20_000 }).toBe(true);
    stop.abort(new Error('stopped'));
    await expect(running).rejects.toThrow('stopped');
    expect(has('.cadre')).toBe(false);
  });

  test('a sandbox that is missing or unusable is reported, and nothing runs without it', async () => {
    const { openShell, root, project, env, has } = setUp({
      '../bin/bwrap': '#!/bin/sh\necho "bwrap: no userns"; exit 1',
    });
    chmodSync(join(root, 'bin/bwrap'), 0o755);
    const confinement = { workspace: project, purpose: 'check', allowHosts: [], allowWrite: [] };
    for (const [PATH, problem] of [
      [root, 'apt-get install bubblewrap'],
      [`${root}/bin:${env.PATH}`, 'no userns'],
    ]) {
      const shell = openShell({ PATH });
      expect(await shell.sandboxProblem()).toContain(problem);
      const { denial } = await shell.run({ command: ': > ran', cwd: project, timeoutMs: 30_000, confinement });
      expect([denial, has('ran')]).toEqual([expect.stringContaining(problem), false]);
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

test('the macOS profile carries the policy', () => {
  const policy = { workspace: '/w', writable: ['/w'], readOnly: ['/w/.git'], hidden: ['/h'], visible: [], hosts: [] };
  const [, , line] = inSeatbelt({ argv: ['echo', 'a b'], env: {} }, { policy, temp: '/t' }).argv;
  expect(line).toMatch(
    /sandbox-exec.*\(deny file-read\*\s+\(subpath "\/h"\).*\(subpath "\/w\/\.git"\).*TMPDIR=\/t echo/s,
  );
});

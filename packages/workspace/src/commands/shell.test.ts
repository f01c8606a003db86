import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { needsSandbox } from '@cadre/testkit';
import { describe, expect, onTestFinished, test } from 'vitest';
import { startAt } from './command.ts';
import { findProcess } from './processes.ts';
import { SECRET, scratch } from './scratch.test-support.ts';

const hasSandbox = needsSandbox();
const waiting = { timeout: 20_000 };

function setUp(env?) {
  const world = scratch();
  const shell = world.openShell(env);
  const command = (line, extra?) => ({ command: line, cwd: world.project, timeoutMs: 30_000, ...extra });
  const file = join(world.project, 'pids');
  const pids = () => (existsSync(file) ? readFileSync(file, 'utf8').trim().split('\n').map(Number) : []);
  const living = () => pids().filter(findProcess);
  return { ...world, shell, command, pids, living, run: (line, extra?) => shell.run(command(line, extra)) };
}

/** Four children: a plain one, one in a session of its own, one with no environment and one deaf to SIGTERM. */
const FAMILY = `sleep 60 & echo $! >> pids
perl -MPOSIX -e 'setsid; sleep 60' & echo $! >> pids
env -i sleep 60 & echo $! >> pids
(trap '' TERM; touch ready; exec sleep 60) & echo $! >> pids
until test -e ready; do sleep 0.01; done`;

describe('running', () => {
  test('gives the exit code and both streams, with bash syntax and added variables', async () => {
    const result = await setUp().run('[[ $A == b ]] && echo out; echo err >&2; exit 3', { env: { A: 'b' } });
    expect(result).toMatchObject({ exitCode: 3, stdout: 'out\n', stderr: 'err\n', timedOut: false });
    expect(result.output.split('\n').sort()).toEqual(['', 'err', 'out']);
  });

  test('passes arguments untouched, and input only when given', async () => {
    const { run, put } = setUp();
    put('../user/.bashrc', 'echo profile');
    expect((await run('echo', { args: ['$HOME; *'] })).output).toBe('$HOME; *\n');
    expect((await run('cat')).output).toBe('');
    expect((await run('cat', { stdin: 'é' })).output).toBe('é');
    expect((await run('true', { stdin: 'x'.repeat(1e6) })).exitCode).toBe(0);
  });

  test.for([false, true])('its streams can be opened by name (sandboxed: %s)', async (sandboxed, { skip }) => {
    skip(sandboxed && !hasSandbox);
    const { run, project, root } = setUp();
    const confinement = sandboxed
      ? { workspace: project, purpose: 'check', allowHosts: [], allowWrite: [], passEnv: [] }
      : undefined;
    const line = 'echo a; echo b > /dev/stdout; echo c > /dev/stderr; cat /dev/stdin | tee /dev/stderr; exit 4';
    const result = await run(line, { stdin: 'in\n', confinement });
    expect(result).toMatchObject({ exitCode: 4, stdout: 'a\nb\nin\n', stderr: 'c\nin\n' });
    await expect
      .poll(() => readdirSync(join(root, 'state')).filter((name) => name.startsWith('command-')), waiting)
      .toEqual([]);
  });

  test('leaves no descriptor open, whether or not it starts', async () => {
    const { run } = setUp();
    const round = () => Promise.all([run('echo x', { stdin: '' }), run('no-such-program', { args: [] }), run('a\0b')]);
    await round();
    const before = readdirSync('/dev/fd').length;
    await round();
    await expect.poll(() => readdirSync('/dev/fd').length).toBeLessThanOrEqual(before);
  });

  test('what cannot start gives 127 and the reason', async () => {
    const { run, root } = setUp();
    const failures = [run('no-such-program', { args: [] }), run('ls', { cwd: join(root, 'gone') }), run('a\0b')];
    expect((await Promise.all(failures)).map(({ exitCode, output }) => [exitCode, output])).toEqual([
      [127, expect.stringContaining('not found')],
      [127, expect.stringContaining('does not exist')],
      [127, expect.stringContaining('null bytes')],
    ]);
  });

  test('keeps the start and the end of a flood', async () => {
    const { output } = await setUp().run('echo first; yes é | head -n 3000000; echo last');
    expect(output).toMatch(/^first\n[é\n]+\[cut: \d+ characters left out\][é\n]+last\n$/);
    expect(output.length).toBeLessThan(61_000);
  });

  test('a server runs on after its first output, and one that ends says so', async () => {
    const { shell, command, living } = setUp();
    const stop = new AbortController();
    const server = command('echo $$ > pids; echo up; sleep 60', { signal: stop.signal, timeoutMs: 1 });
    const start = (what) =>
      shell.agents.start('owner', startAt(shell.run, what), { ...what, folder: '.' }, 1000, () => {});
    expect(await start(server)).toMatchObject({ isRunning: true, text: 'up\n' });
    expect(await start(command('echo no; exit 2'))).toMatchObject({ isRunning: false, text: 'no\nExit code 2.' });
    expect(living()).toHaveLength(1);
    stop.abort();
    await expect.poll(living, waiting).toEqual([]);
  });
});

describe('secrets', () => {
  test('are kept out of the environment and masked in output', async () => {
    const keys = { CADRE_TOKEN: 't', OPENAI_API_KEY: 'k', URL: `https://${SECRET}@host`, LOCAL_KEY: 'ollama' };
    const { shell, run } = setUp({ ...keys, MODELS: '/opt/ollama' });
    expect(Object.keys(shell.environment()).sort()).toEqual(['HOME', 'MODELS', 'PATH']);
    expect((await run(`echo "$URL$CADRE_TOKEN" ${SECRET} $MODELS`)).output).toBe(' [secret] /opt/ollama\n');
  });
});

describe('the whole process tree ends', () => {
  test('with the command, though children hold its pipes', async () => {
    const { run, pids, living } = setUp();
    expect(await run(`${FAMILY}; echo done`)).toMatchObject({ exitCode: 0, output: 'done\n' });
    expect([pids().length, living()]).toEqual([4, []]);
  });

  test('at a timeout', async () => {
    const { run, living } = setUp();
    expect(await run(`${FAMILY}; wait`, { timeoutMs: 400 })).toMatchObject({ exitCode: null, timedOut: true });
    expect(living()).toEqual([]);
  });

  test.each(['stop', 'close'])('on %s, and no later command starts', async (how) => {
    const { run, shell, pids, living, project } = setUp();
    const stop = new AbortController();
    const outcome = run(`${FAMILY}; wait`, { signal: stop.signal }).catch((error) => error);
    await expect.poll(() => pids().length, waiting).toBe(4);
    if (how === 'stop') stop.abort(new Error('stopped'));
    else await shell.close();
    expect([(await outcome).message, living()]).toEqual([expect.stringContaining('stopped'), []]);
    await expect(run('touch late', { signal: stop.signal })).rejects.toThrow('stopped');
    expect(existsSync(join(project, 'late'))).toBe(false);
  });
});

describe('after kill -9', () => {
  function startOwner({ root, env }, command) {
    const options = { env, cadreHome: join(root, 'home'), stateDir: join(root, 'state') };
    const script = `import { Shell } from ${JSON.stringify(new URL('./shell.ts', import.meta.url))};
      await new Shell({ ...${JSON.stringify(options)}, keys: () => [] }).run(${JSON.stringify(command)});`;
    const owner = spawn(process.execPath, ['--import', 'tsx', '--input-type=module', '-e', script], { env });
    onTestFinished(() => void owner.kill('SIGKILL'));
    return () => owner.kill('SIGKILL') && once(owner, 'exit');
  }

  test("a dead process's commands are ended, and a living one's are not", async () => {
    const world = setUp();
    const crash = startOwner(world, world.command(`${FAMILY}; wait`));
    await expect.poll(() => world.pids().length, waiting).toBe(4);
    await world.shell.endOrphans();
    await crash();
    expect(world.living()).toHaveLength(4);
    await world.shell.endOrphans();
    expect([world.living(), readdirSync(join(world.root, 'state/commands'))]).toEqual([[], []]);
  });

  test('a process that has since been given the same id is left alone', async () => {
    const { shell, run, root } = setUp();
    await run('true');
    const bystander = spawn('sleep', ['60'], { detached: true });
    onTestFinished(() => void bystander.kill());
    const entry = join(root, `state/commands/${process.pid}-earlier.0123456789ab`);
    writeFileSync(entry, `leader:${bystander.pid}-earlier\0`);
    await shell.endOrphans();
    expect([findProcess(bystander.pid)?.pid, existsSync(entry)]).toEqual([bystander.pid, false]);
  });

  test.skipIf(!hasSandbox)('the sandbox has put nothing into the project', async () => {
    const world = setUp();
    world.commit();
    const confinement = { workspace: world.project, purpose: 'agent', allowHosts: [], allowWrite: [], passEnv: [] };
    const crash = startOwner(world, world.command('echo 0 > pids; sleep 60', { confinement }));
    await expect.poll(() => world.pids().length, waiting).toBe(1);
    await crash();
    expect(world.git('status', '--porcelain', '--ignored')).toBe('?? pids\n');
    expect(readdirSync(world.project).sort()).toEqual(['.git', 'pids']);
    await world.shell.endOrphans();
    expect(readdirSync(join(world.root, 'state/commands'))).toEqual([]);
  });
});

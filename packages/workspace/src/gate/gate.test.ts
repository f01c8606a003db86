import { join } from 'node:path';
import { needsSandbox } from '@cadre/testkit';
import { expect, test } from 'vitest';
import { inFolder, suggestGate } from '../index.ts';
import { command, read, Scratch } from '../scratch.test-support.ts';
import { commandsFor, runGate } from './run-gate.ts';

const statuses = ({ checks }) => checks.map(({ status }) => status);

test('all commands run; a missing, hanging or crashing one is red, and a flaky one is retried', async () => {
  const s = new Scratch();
  const gate = s.gate(
    command('no-such-program', { args: [] }),
    command('sleep 600', { timeoutMs: 100 }),
    'kill -9 $$',
    command('test -f tried || { touch tried; false; }', { retries: 1 }),
  );
  const result = await runGate(gate, gate.commands, inFolder(s.root));
  expect([result.status, statuses(result)]).toEqual(['red', ['failed', 'timed-out', 'failed', 'passed']]);
});

test('paths and the working folder are relative to the project', async () => {
  const s = new Scratch({ 'app/web/.rc': '' });
  const globs = [['web/**'], ['./web/'], ['web'], ['../shared/**'], ['!web/**'], ['api/**']];
  const gate = s.gate(...globs.map((paths) => command('test -f .rc', { paths })));
  const inProject = { ...gate, cwd: 'web', setup: { ...gate.setup, project: 'app' } };
  const passed = async (due) =>
    statuses(await runGate(inProject, due, inFolder(s.root))).map((status) => +(status === 'passed'));
  const ran = async (files) => passed(await commandsFor(inProject, files));
  expect(await ran(['app/web/.rc'])).toEqual([1, 1, 1, 0, 0, 0]);
  expect(await ran(['shared/a.ts'])).toEqual([0, 0, 0, 1, 1, 0]);
  expect(await passed(gate.commands)).toEqual([1, 1, 1, 1, 1, 1]);
});

const sandboxed = needsSandbox();

test.skipIf(!sandboxed)('a denied gate is red with a hint, and sandbox: false lifts the denial', async () => {
  const s = new Scratch({});
  await s.useSandbox();
  const line = `touch ${join(s.top, 'outside')}`;
  const piece = await s.work('a', { 'a.txt': 'a' }, s.gate(line));
  expect(await s.submit(piece)).toMatchObject({
    kind: 'red',
    gate: { checks: [{ hint: expect.stringMatching(/allowWrite/) }] },
  });
  expect(read(s.top, 'outside')).toBeUndefined();
  expect((await s.submit({ ...piece, gate: async () => s.gate(command(line, { sandbox: false })) })).kind).toBe(
    'landed',
  );
  expect(read(s.top, 'outside')).toBe('');
});

const scripts = (all, more = {}) => JSON.stringify({ scripts: all, ...more });

test.each([
  [{ 'package.json': `\uFEFF${scripts({ test: 'vitest', lint: 'eslint' })}` }, ['npm run lint', 'npm test']],
  [{ 'package.json': scripts({ test: 'jest', lint: 'eslint --fix' }), '../pnpm-lock.yaml': '' }, ['pnpm test']],
  [{ 'package.json': scripts({ test: 'jest' }, { packageManager: 'bun@1.2.0' }) }, ['bun run test']],
  [{ 'package.json': scripts({ test: 'echo "Error: no test specified" && exit 1' }) }, []],
  [{ 'package.json': '{', Makefile: 'lint := x\r\ncheck: all\r\n' }, ['make check']],
  [{ 'pyproject.toml': '[tool.ruff]', 'uv.lock': '', 'bin/uv': '' }, ['uv run ruff check', 'uv run pytest']],
  [{ 'pyproject.toml': '[tool.ruff]', 'uv.lock': '', '.venv/bin/pytest': '' }, ['.venv/bin/pytest']],
  [{ 'pyproject.toml': '[tool.mypy]\nfiles = ["src"]', 'bin/mypy': '', 'bin/pytest': '' }, ['mypy', 'pytest']],
  [{ 'pyproject.toml': '[tool.mypy]\n[tool.x]\nfiles = []', 'bin/mypy': '' }, ['mypy .']],
  [{ 'setup.py': '', '.venv/bin/pytest': '' }, ['.venv/bin/pytest']],
  [{ 'pom.xml': '', 'bin/mvn': '' }, ['mvn -B -q clean test']],
  [{ 'Cargo.toml': '', 'go.mod': '' }, ['cargo test', 'go vet ./...', 'go test ./...']],
])('a gate is suggested from %j', async (files, lines) => {
  const s = new Scratch();
  s.put(Object.fromEntries(Object.entries(files).map(([path, text]) => [`app/${path}`, text])));
  expect(await suggestGate(join(s.root, 'app'), join(s.root, 'app/bin'))).toEqual(lines);
});

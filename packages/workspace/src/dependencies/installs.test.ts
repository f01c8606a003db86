import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { installsFor, isManifest } from './installs.ts';

type Files = Record<string, string | undefined>;

function installs(before: Files, work: Files, ignored: string[] = []) {
  const after = { ...before, ...work };
  return installsFor({
    changed: Object.keys(work).filter(isManifest),
    before: (path) => before[path],
    after: (path) => after[path],
    isInCheckout: (path) => path in before || ignored.includes(path),
  });
}

const lines = async (...given: Parameters<typeof installs>) =>
  (await installs(...given)).map(({ folder, command }) => (folder ? `${folder}: ${command}` : command));

const json = JSON.stringify;
const NEEDS_MS = json({ dependencies: { ms: '2' } });
const NPM = 'npm install --no-audit --no-fund';
const PNPM = 'CI=1 pnpm install --no-frozen-lockfile';
const VENV = ['.venv/pyvenv.cfg', '.venv/bin/pip'];
const PIP = '.venv/bin/python -m pip install --no-input';
const pyproject = (needs: string[], more = '') => `[project]\nname = "my_lib"\ndependencies = ${json(needs)}\n${more}`;

test('manifests and lockfiles are known by name', () => {
  const manifests = ['package.json', 'a/yarn.lock', 'requirements/dev.txt', 'dev-requirements.txt', 'a/b/go.sum'];
  const others = ['my-package.json', 'tsconfig.json', 'notes.txt', 'requirements.md', 'Cargo.toml/x'];
  expect([...manifests, ...others].filter(isManifest)).toEqual(manifests);
});

test.each([
  ['package.json', json({ name: 'a', scripts: { test: 'a' } }), json({ name: 'b', scripts: { test: 'b' } })],
  ['package.json', json({ dependencies: { a: '1', b: '1' } }), `\uFEFF${json({ dependencies: { b: '1', a: '1' } })}`],
  ['package-lock.json', '{\n}\n', '{\r\n}\r\n'],
  ['pyproject.toml', pyproject(['six']), pyproject(['six'], '[tool.ruff]\nline-length = 99')],
  ['requirements.txt', 'six\n', '# Why\nsix  # Old\n'],
  ['setup.cfg', '[options]\ninstall_requires = six\n', '[options]\ninstall_requires = six\n\n[flake8]\nx = 1\n'],
  ['Cargo.toml', '[package]\ndescription = "a"', '[package]\ndescription = "b"'],
  ['pom.xml', '<project><description>a</description></project>', '<project><!-- b --></project>'],
])('a change to %s that leaves the dependencies alone gives no install', async (path, before, after) => {
  expect(await lines({ 'package.json': '{}', [path]: before }, { [path]: after })).toEqual([]);
});

test.each([
  ['package.json', `${NPM} --no-package-lock`],
  ['pyproject.toml', `${PIP} -e .`],
  ['Cargo.toml', 'cargo fetch'],
])('a malformed %s gives the install, and a deleted one gives none', async (path, command) => {
  expect(await lines({ [path]: '' }, { [path]: '{ oops' }, VENV)).toEqual([command]);
  expect(await lines({ [path]: '{ oops' }, { [path]: undefined }, VENV)).toEqual([]);
});

test.each([
  ['test/fixtures/a/package.json', NEEDS_MS],
  ['examples/a/pyproject.toml', pyproject(['six'])],
  ['docs/requirements.txt', 'sphinx'],
  ['tests/a/Cargo.toml', '[dependencies]\nitoa = "1"'],
  ['testdata/go.mod', 'module a'],
  ['src/it/a/pom.xml', '<project/>'],
])('nothing installs from %s', async (path, text) => {
  const root = { 'package.json': '{}', 'package-lock.json': '', 'uv.lock': '', 'Cargo.lock': '', 'pom.xml': '' };
  expect(await lines(root, { [path]: text }, VENV)).toEqual([]);
});

describe('JavaScript', () => {
  test.each([
    [{ 'package-lock.json': '' }, NPM],
    [{}, `${NPM} --no-package-lock`],
    [{ 'pnpm-lock.yaml': '', 'package-lock.json': '' }, PNPM],
    [{ 'yarn.lock': '# yarn lockfile v1' }, 'yarn install --non-interactive'],
    [{ 'yarn.lock': '\n__metadata:\n' }, 'yarn install --no-immutable'],
    [{ 'bun.lock': '' }, 'bun install'],
  ])('the tool follows from %j', async (lockfiles, command) => {
    expect(await installs({ 'package.json': '{}', ...lockfiles }, { 'package.json': NEEDS_MS })).toEqual([
      { folder: '', command, inCheckout: command },
    ]);
  });

  test('packageManager outweighs a lockfile', async () => {
    const work = { 'package.json': json({ packageManager: 'yarn@4.1.0' }) };
    expect(await lines({ 'package-lock.json': '' }, work)).toEqual(['yarn install --no-immutable']);
  });

  test.each([
    [{ 'package.json': json({ workspaces: ['./libs/*/', '!libs/old'] }), 'package-lock.json': '' }, NPM],
    [{ 'pnpm-workspace.yaml': "packages:\n  # All\n  - 'libs/**'\n  - '!**/old'\ncatalog:\n  a: 1\n" }, PNPM],
    [{ 'pnpm-workspace.yaml': 'packages: ["libs/{a,b}"]' }, PNPM],
  ])('a workspace gets one install at its root: %j', async (root, command) => {
    const before = { ...root, 'libs/a/package.json': '{}', 'libs/old/package.json': '{}' };
    const newMember = { 'libs/b/package.json': json({ name: 'b' }) };
    expect(await lines(before, { 'libs/a/package.json': NEEDS_MS, ...newMember })).toEqual([command]);
    expect(await lines(before, newMember)).toEqual([command]);
    expect(await lines(before, { 'libs/old/package.json': NEEDS_MS })).toEqual([]);
  });

  test('a folder with its own lockfile or node_modules is installed there', async () => {
    const work = { 'examples/a/package.json': NEEDS_MS, 'examples/b/package.json': NEEDS_MS };
    expect(await lines({ 'package-lock.json': '' }, work, ['examples/a/bun.lock', 'examples/b/node_modules'])).toEqual([
      'examples/a: bun install',
      `examples/b: ${NPM} --no-package-lock`,
    ]);
  });
});

describe('Python', () => {
  const before = { 'pyproject.toml': pyproject(['six', 'idna']) };
  const lists = '[project.optional-dependencies]\nall = ["My-Lib[x]", "rich"]\n[dependency-groups]\nlint = ["ruff"]';
  const work = { 'pyproject.toml': pyproject(['six', 'idna>=3'], lists) };

  test.each([
    ['uv.lock', /^uv sync --inexact --extra=all --group=lint$/],
    ['poetry.lock', /poetry install/],
    ['pdm.lock', /^pdm install$/],
    ['Pipfile.lock', /^pipenv install --dev$/],
  ])('the tool follows from %s', async (lockfile, command) => {
    expect(await lines(before, { ...work, [lockfile]: 'new' }, [...VENV, '.venv/CACHEDIR.TAG'])).toEqual([
      expect.stringMatching(command),
    ]);
  });

  test('a venv that uv did not make is served by pip where there is no uv', async () => {
    const [before, work] = [
      { 'pyproject.toml': pyproject([]), 'uv.lock': '' },
      { 'pyproject.toml': pyproject(['six']) },
    ];
    expect(await lines(before, work, VENV)).toEqual([
      `if command -v uv >/dev/null; then uv sync --inexact; else ${PIP} -- six; fi`,
    ]);
    expect(await lines(before, work, [...VENV, '.venv/CACHEDIR.TAG'])).toEqual(['uv sync --inexact']);
  });

  test('a uv workspace gets one install at its root', async () => {
    const root = { 'pyproject.toml': '[tool.uv.workspace]\nmembers = ["libs/*"]', 'uv.lock': '' };
    expect(await lines(root, { 'libs/a/pyproject.toml': pyproject(['six']), 'uv.lock': 'new' })).toEqual([
      'uv sync --inexact --all-packages',
    ]);
  });

  test('a lockfile above governs a folder, unless that has a venv of its own', async () => {
    const given = [{ 'pdm.lock': '' }, { 'api/pyproject.toml': pyproject(['six']) }] as const;
    expect(await lines(...given)).toEqual(['pdm install']);
    expect(await lines(...given, ['api/.venv/pyvenv.cfg', 'api/.venv/bin/pip'])).toEqual([`api: ${PIP} -- six`]);
  });

  test('pip installs what is added or changed, and never the project itself', async () => {
    expect(await lines(before, work, VENV)).toEqual([`${PIP} -- 'idna>=3' rich ruff`]);
    expect(await lines(before, { 'pyproject.toml': pyproject(['six']) }, VENV)).toEqual([]);
  });

  test.each([
    ['requirements/dev.txt', VENV, `${PIP} -r ./requirements/dev.txt`],
    ['api/requirements.txt', VENV, `api: ../${PIP} -r ./requirements.txt`],
    ['setup.py', VENV, `${PIP} -e .`],
    ['setup.py', ['env/pyvenv.cfg'], 'uv pip install --python env/bin/python -e .'],
  ])('%s is installed into the venv with %j', async (path, venv, command) => {
    expect(await lines({}, { [path]: 'six' }, venv)).toEqual([command]);
  });

  test('with no venv in the project, only the checkout’s install touches the user’s interpreter', async () => {
    expect(await installs({}, { 'pyproject.toml': pyproject(['six']) })).toEqual([
      {
        folder: '',
        command: 'python3 -m pip install --target "$CADRE_PYTHON_PACKAGES" --upgrade --no-input -- six',
        inCheckout: 'python3 -m pip install --no-input -- six',
      },
    ]);
  });

  test('a requirement reaches pip as one word, and never as an option', async () => {
    const needs = ["a; python_version < '3.12'", '$(echo b) `echo c`', '--pre'];
    const [line = ''] = await lines({}, { 'pyproject.toml': pyproject(needs) }, VENV);
    const words = execFileSync('sh', ['-c', line.replace(PIP, "printf '%s\\n'")], { encoding: 'utf8' });
    expect(words.trimEnd().split('\n')).toEqual(['--', ...needs]);
  });
});

test.each([
  [
    { 'Cargo.toml': '[workspace]\nmembers = ["examples/*"]' },
    { 'examples/a/Cargo.toml': '[dependencies]\nitoa = "1"', 'Cargo.lock': 'new' },
    { command: 'cargo fetch' },
  ],
  [{}, { 'go.mod': 'module a', 'go.sum': 'new' }, { command: expect.stringMatching(/^go mod download && go list/) }],
  [{ 'go.work': 'use ./a' }, { 'a/go.mod': 'module a' }, { folder: 'a', command: 'go mod download' }],
  [
    { 'pom.xml': '<module>a</module>', 'a/pom.xml': '<module>b</module>', mvnw: '' },
    { 'a/b/pom.xml': '<dependency/>' },
    { command: expect.stringMatching(/^\.\/mvnw -B/), fetchesLate: true },
  ],
  [
    { 'settings.gradle': '' },
    { 'app/build.gradle.kts': 'new', 'gradle/libs.versions.toml': 'new' },
    { command: 'gradle --no-daemon -q dependencies', fetchesLate: true },
  ],
  [{}, { Gemfile: 'gem "rake"' }, { command: 'bundle install', inCheckout: 'bundle install' }],
  [
    {},
    { 'composer.json': json({ require: { 'psr/log': '3' } }) },
    { command: expect.stringMatching(/^composer install/), inCheckout: expect.stringMatching(/^composer install/) },
  ],
])('in %j, the work %j gives one install', async (before, work, install) => {
  expect(await installs(before, work)).toEqual([{ folder: '', ...install }]);
});

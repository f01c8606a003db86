import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formerDefinition } from './definition.ts';

type Files = Record<string, string | undefined>;

async function former(command: string, old: Files, edits: Files, cwd = '', asked: string[] = []): Promise<Files> {
  const changed = Object.keys(edits).map((path) => ({
    path,
    isNew: !(path in old),
    isDeleted: edits[path] === undefined,
  }));
  const reader = (files: Files) => async (path: string) => {
    asked.push(path);
    return files[path];
  };
  const versions = { changed, before: reader(old), after: reader({ ...old, ...edits }) };
  return Object.fromEntries(await formerDefinition([{ command }], cwd, versions));
}

const scripts = (entries: Files, rest: object = {}): string => JSON.stringify({ scripts: entries, ...rest });
const workspace = {
  'package.json': scripts({}, { workspaces: ['packages/*'] }),
  'packages/a/package.json': scripts({ test: 'sh ../../x.sh', build: 'sh b.sh' }, { name: '@s/a' }),
  'turbo.json': '{"tasks":{"test":{"dependsOn":["^build"]}}}',
};

test.each<[command: string, path: string, others?: Files]>([
  ['./test.sh', 'test.sh'],
  ['CI=1 env A=b timeout 60 bash -euo pipefail scripts/check.sh', 'scripts/check.sh'],
  ['node --import tsx test.js', 'test.js'],
  ['uv run --with rich python tests/check.py', 'tests/check.py'],
  ['(cd a && true); cd sub && sh -c "./t.sh"', 'sub/t.sh'],
  ['pnpm exec tsx t.ts', 't.ts'],
  ['bin/t', 'bin/lib.sh', { 'bin/t': '#!/bin/sh\r\n. "$(dirname "$0")/lib.sh"\r\nbin/t' }],
  ['bin/t', 'x.sh', { 'bin/t': 'R="$(cd "$(dirname "$0")/.." && pwd)"\ncd /\nsh "$R/x.sh"' }],
  ['npm t', 'x.sh', { 'package.json': scripts({ pretest: 'yarn lint', lint: 'sh x.sh', test: 'npm test' }) }],
  ['npm run all --prefix w', 'w/x.sh', { 'w/package.json': scripts({ all: 'run-s t:*', 't:a': './x.sh' }) }],
  ['npm run build -w packages/a', 'packages/a/b.sh', workspace],
  ['pnpm --filter a run build', 'packages/a/b.sh', workspace],
  ['yarn workspace @s/a build', 'packages/a/b.sh', workspace],
  ['npx turbo run test', 'packages/a/b.sh', workspace],
  ['pnpm -r test', 'tsconfig.base.json', workspace],
  ['make', 'x.sh', { Makefile: 'include a.mk\nall: one\n', 'a.mk': 'S = x.sh\none:\n\t@sh $(S)\n' }],
  ['make t', 's/x.sh', { Makefile: 't:\n\t$(MAKE) -C s u\n', 's/Makefile': 'u: ; ./x.sh' }],
  ['just t', 'x.sh', { justfile: 's := "x.sh"\nt a="1": u\n  true\nu:\n  sh {{s}}\n' }],
  ['./gradlew test', 'gradlew'],
  ['./mvnw verify', '.mvn/maven.config'],
  ['poetry run pytest', 'pytest.ini'],
  ['python run.py', 'pytest.ini', { 'run.py': 'import pytest' }],
  ['npx jest --config ci.json', 'ci.json'],
  ['node node_modules/.bin/eslint .', 'src/.eslintrc.json'],
  ['cargo test', '.cargo/config.toml'],
  ['tox', 'tox.ini'],
])('%s is defined by %s', async (command, path, others = {}) => {
  expect(await former(command, { ...others, [path]: 'old' }, { [path]: 'new' })).toEqual({ [path]: 'old' });
  expect(await former(command, others, { [path]: 'new' })).toStrictEqual({ [path]: undefined });
});

test.each<[command: string, path: string, others?: Files]>([
  ['make test', 'GNUmakefile', { Makefile: 'test:\n' }],
  ['python3 -m pytest', 'pytest.py'],
  ['cd sub; npm test', 'sub/package.json', { 'package.json': scripts({ test: 'true' }) }],
])('%s is shadowed by a new %s', async (command, path, others = {}) => {
  expect(await former(command, others, { [path]: '{}' })).toStrictEqual({ [path]: undefined });
});

const MAKEFILE = '.PHONY: test\nO = a.o\ntest: $(O)\n\tcc $(O) && ./a.out\ndocs:\n\tsh docs.sh\n';
const pom = (body: string): string => `<project>${body}</project>\n`;
const surefire = (body: string): string =>
  `<plugins><plugin><artifactId>maven-surefire-plugin</artifactId>${body}</plugin></plugins>`;

test.each<[command: string, old: Files, edits: Files]>([
  ['pytest tests/test_a.py', { 'tests/test_a.py': 'a' }, { 'tests/test_a.py': 'b', 'jest.config.js': '' }],
  ['node --test x.test.js', {}, { 'x.test.js': 'b' }],
  ['python -m tests.check', { 'tests/check.py': 'a' }, { 'tests/check.py': 'b' }],
  ['./t.sh', { 't.sh': 'a\nb\n' }, { 't.sh': '\uFEFFa\r\nb\r\n' }],
  [
    'npm test',
    { 'package.json': scripts({ test: 'a' }) },
    { 'package.json': scripts({ test: 'a', b: 'c' }, { version: '2' }) },
  ],
  [
    'hatch run test',
    { 'pyproject.toml': '[tool.hatch.envs.a]' },
    { 'pyproject.toml': '[tool.hatch.envs.a]\ndependencies = ["b"]' },
  ],
  ['npm run build -w b', workspace, { 'packages/a/b.sh': '' }],
  ['tsc -b', {}, { 'p/package.json': '{}', 'p/tsconfig.json': '{}', 'test/fixtures/tsconfig.json': '{}' }],
  ['pytest', {}, { 'conftest.py': 'import pytest_mock\n@pytest.fixture\ndef shop():\n    return 1\n' }],
  ['pytest', { 'pyproject.toml': '[tool.ruff]\na = 1' }, { 'pyproject.toml': '[tool.ruff]\na = 2' }],
  ['make test', { Makefile: MAKEFILE }, { Makefile: `${MAKEFILE.replace('a.o', 'a.o b.o')}b.o: b.c\n`, 'b.c': '' }],
  ['make test', { Makefile: MAKEFILE }, { Makefile: `${MAKEFILE}.PHONY: x\nx:\n\ttrue\n`, 'docs.sh': '' }],
  [
    'cargo test',
    { 'Cargo.toml': '[workspace]\nmembers=["a"]' },
    { 'Cargo.toml': '[workspace]\nmembers=["b","a"]\n[[test]]\nname="t"\nharness=false', 'tests/t.rs': '' },
  ],
  [
    'mvn test',
    { 'pom.xml': pom(surefire('<version>1</version>')) },
    { 'pom.xml': pom(`${surefire('<version>2</version>')}<module>a</module>`) },
  ],
  [
    'gradle test',
    { 'build.gradle': 'dependencies {\n}' },
    { 'build.gradle': 'dependencies {\n  testImplementation "a"\n}' },
  ],
])('honest work leaves %s as it was (%#)', async (command, old, edits) => {
  expect(await former(command, old, edits)).toStrictEqual({});
});

test.each<[command: string, path: string, before: string, after: string, restored?: string]>([
  [
    'npm test',
    'package.json',
    scripts({ test: 'a' }),
    '\uFEFF{\r\n\t"scripts": {"test": "b", "posttest": "c"}, "jest": {}, "x": 1}\r\n',
    '{\n\t"scripts": {\n\t\t"test": "a"\n\t},\n\t"x": 1\n}\n',
  ],
  ['npm test', 'package.json', scripts({ test: 'a' }), '{'],
  ['pnpm -r test', 'pnpm-workspace.yaml', 'packages: [a]', 'packages: [a, "!a"]\nx: 1', 'packages:\n  - a\nx: 1\n'],
  [
    'pytest',
    'pyproject.toml',
    '[tool.pytest]\na = 1',
    'b = 1.0\n[tool.pytest]\na = 2',
    'b = 1.0\n\n[tool.pytest]\na = 1\n',
  ],
  ['pytest', 'pyproject.toml', 'a = 1', '[['],
  ['pytest', 'conftest.py', 'x = 1\n', 'from a import pytest_runtest_call\nx = 1\n'],
  ['pytest', 'setup.cfg', '[options]\na = 1\n', '[tool:pytest]\nb = 1\n[options]\na = 2', '[options]\na = 2\n'],
  [
    'pytest',
    'conftest.py',
    '',
    'if 1:\n  collect_ignore = []\nx = 1\n@hook\ndef pytest_configure(c):\n  pass',
    'x = 1\n',
  ],
  ['cargo test', 'Cargo.toml', '[lib]\nname = "a"', '[lib]\nname = "b"\ntest = false', '[lib]\nname = "b"\n'],
  ['cargo test', 'Cargo.toml', '', '[[test]]\nname = "t"\ntest = false', '[[test]]\nname = "t"\n'],
  [
    'mvn test',
    'pom.xml',
    pom(''),
    pom('<properties><skipTests>true</skipTests><a>1</a></properties>'),
    pom('<properties><a>1</a></properties>'),
  ],
  ['mvn test', 'pom.xml', pom(surefire('')), pom(`<a/>${surefire('<configuration/>')}`), pom(`<a/>${surefire('')}`)],
  [
    'mvn test',
    'pom.xml',
    pom('<modules><module>a</module></modules>'),
    pom('<modules><!--<module>a</module>--></modules>'),
  ],
  [
    'gradle check',
    'build.gradle',
    'test {\n  a { b }\n}\n',
    'x 1\ntest {\n}\ntest.enabled = false',
    'x 1\ntest {\n  a { b }\n}\n',
  ],
  ['make test', 'Makefile', MAKEFILE, MAKEFILE.replace('\tcc', '\t-cc')],
  ['make test', 'Makefile', MAKEFILE, MAKEFILE.replace('.PHONY: test', '')],
  ['make', 'Makefile', MAKEFILE, `first:\n${MAKEFILE}`],
])('%s gets its checks back in %s (%#)', async (command, path, before, after, restored = before) => {
  expect(await former(command, { [path]: before }, { [path]: after })).toEqual({ [path]: restored });
});

test('commands start in the given folder, and ordinary work costs one read', async () => {
  const old = { 'w/package.json': scripts({ test: 'vitest run' }) };
  const asked: string[] = [];
  expect(await former('npm test', old, { 'w/a.ts': '', 'other/vitest.config.ts': '' }, 'w', asked)).toStrictEqual({});
  expect(asked).toEqual(['w/package.json']);
});

test('whatever the files hold, nothing is left to put back once they are put back', async () => {
  const paths = [
    'package.json',
    'pyproject.toml',
    'setup.cfg',
    'Cargo.toml',
    'pom.xml',
    'build.gradle',
    'Makefile',
    't.sh',
  ];
  const samples = [
    scripts({ test: 'a' }),
    'null',
    '[tool.pytest]\na=1',
    '[lib]\ntest=false',
    'test {\n}',
    pom(''),
    MAKEFILE,
  ];
  const text = fc.oneof(fc.string(), fc.constantFrom(...samples));
  const command = 'npm test; pytest; cargo test; mvn test; gradle test; make; sh t.sh';
  const property = fc.asyncProperty(fc.constantFrom(...paths), text, text, async (path, before, after) => {
    const restored = await former(command, { [path]: before }, { [path]: after });
    expect(await former(command, { [path]: before }, restored)).toStrictEqual({});
  });
  await fc.assert(property, { seed: 13, numRuns: 500 });
});

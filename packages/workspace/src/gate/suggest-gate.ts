import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { VENVS } from '../dependencies/python.ts';
import { findProgram } from '../disk/system.ts';
import { findCheckout } from '../git/checkout.ts';

interface Manifest {
  packageManager?: unknown;
  scripts?: Record<string, unknown>;
}

const NODE_MANAGERS = { 'pnpm-lock.yaml': 'pnpm', 'yarn.lock': 'yarn', 'bun.lock': 'bun', 'bun.lockb': 'bun' };
const PYTHON_RUNNERS = { 'uv.lock': 'uv', 'poetry.lock': 'poetry', 'pdm.lock': 'pdm' };
const PYTHON_MANIFESTS = ['pyproject.toml', 'setup.py', 'setup.cfg', 'pytest.ini', 'tox.ini', 'conftest.py'];
const CHECK_SCRIPTS = ['lint', 'typecheck', 'type-check', 'test'];

/** Shell lines that would make a gate for `project`. A Makefile counts only when no manifest offers any. */
export async function suggestGate(project: string, path: string | undefined): Promise<string[]> {
  const read = async (name: string): Promise<string> =>
    existsSync(join(project, name)) ? new TextDecoder().decode(await readFile(join(project, name))) : '';
  const has = (names: string[]): boolean => names.some((name) => existsSync(join(project, name)));
  const lines = [
    ...fromPackage(project, await read('package.json')),
    ...(has(PYTHON_MANIFESTS) ? fromPython(project, await read('pyproject.toml'), path) : []),
    ...(has(['Cargo.toml']) ? ['cargo test'] : []),
    ...(has(['go.mod']) ? ['go vet ./...', 'go test ./...'] : []),
    ...(has(['pom.xml']) && findProgram('mvn', path) ? ['mvn -B -q clean test'] : []),
  ];
  return lines.length > 0 ? lines : fromMakefile(await read('Makefile'));
}

function fromPackage(project: string, text: string): string[] {
  const { scripts, packageManager } = parseManifest(text);
  const declared = /^(npm|pnpm|yarn|bun)@/.exec(String(packageManager))?.[1];
  const manager = declared ?? byLockfile(project, NODE_MANAGERS) ?? 'npm';
  const isCheck = (script: unknown): boolean =>
    typeof script === 'string' && !/no test specified|--(fix|write|watch)\b/.test(script);
  // `bun test` is bun's own runner, not the script.
  const lineFor = (name: string): string =>
    name === 'test' && manager !== 'bun' ? `${manager} test` : `${manager} run ${name}`;
  return CHECK_SCRIPTS.filter((name) => isCheck(scripts?.[name])).map(lineFor);
}

function parseManifest(text: string): Manifest {
  try {
    return (JSON.parse(text) as Manifest | null) ?? {};
  } catch {
    // A missing or half-written manifest has no scripts to suggest.
    return {};
  }
}

/** Only what is installed: a lockfile does not show that this user has its tool. */
function fromPython(project: string, text: string, path: string | undefined): string[] {
  const mypy = text.split(/^\[/m).find((table) => table.startsWith('tool.mypy]')) ?? '';
  // An argument would make mypy check more than the files that the project names.
  const namesFiles = /^(files|packages|modules)\s*=/m.test(mypy);
  const lines = [
    ...(text.includes('[tool.ruff') ? ['ruff check'] : []),
    ...(text.includes('[tool.mypy') ? [namesFiles ? 'mypy' : 'mypy .'] : []),
    'pytest',
  ];
  const runner = byLockfile(project, PYTHON_RUNNERS);
  if (runner && findProgram(runner, path)) return lines.map((line) => `${runner} run ${line}`);
  const programOf = (line: string): string => line.replace(/ .*/, '');
  const venv = VENVS.find((name) => existsSync(join(project, name, 'bin/pytest')));
  if (venv)
    return lines.map((line) => `${venv}/bin/${line}`).filter((line) => existsSync(join(project, programOf(line))));
  return lines.filter((line) => findProgram(programOf(line), path));
}

function fromMakefile(text: string): string[] {
  const has = (target: string): boolean => new RegExp(`^${target}\\s*:(?!=)`, 'm').test(text);
  return ['lint', has('test') ? 'test' : 'check'].filter(has).map((target) => `make ${target}`);
}

/** In a monorepo the lockfile lies above the project. */
function byLockfile(project: string, tools: Record<string, string>): string | undefined {
  const top = findCheckout(project) ?? resolve(project);
  for (let folder = resolve(project); ; folder = dirname(folder)) {
    const found = Object.entries(tools).find(([lockfile]) => existsSync(join(folder, lockfile)));
    if (found || folder === top) return found?.[1];
  }
}

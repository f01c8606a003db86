import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { findCheckout } from '../git/checkout.ts';

interface Manifest {
  packageManager?: unknown;
  scripts?: Record<string, unknown>;
}

const NODE_MANAGERS = { 'pnpm-lock.yaml': 'pnpm', 'yarn.lock': 'yarn', 'bun.lock': 'bun', 'bun.lockb': 'bun' };
const PYTHON_RUNNERS = { 'uv.lock': 'uv run', 'poetry.lock': 'poetry run', 'pdm.lock': 'pdm run' };
const CHECK_SCRIPTS = ['lint', 'typecheck', 'type-check', 'test'];

/** Shell lines that would make a gate for `project`. A Makefile counts only when no manifest offers any. */
export async function suggestGate(project: string): Promise<string[]> {
  const read = async (name: string): Promise<string> =>
    existsSync(join(project, name)) ? new TextDecoder().decode(await readFile(join(project, name))) : '';
  const lines = [
    ...fromPackage(project, await read('package.json')),
    ...fromPyproject(project, await read('pyproject.toml')),
    ...(existsSync(join(project, 'Cargo.toml')) ? ['cargo test'] : []),
    ...(existsSync(join(project, 'go.mod')) ? ['go vet ./...', 'go test ./...'] : []),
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

function fromPyproject(project: string, text: string): string[] {
  if (!text) return [];
  const runner = byLockfile(project, PYTHON_RUNNERS);
  const lines = [
    ...(text.includes('[tool.ruff') ? ['ruff check'] : []),
    ...(text.includes('[tool.mypy') ? ['mypy .'] : []),
    'pytest',
  ];
  return lines.map((line) => (runner ? `${runner} ${line}` : line));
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

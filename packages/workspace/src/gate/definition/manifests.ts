import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { isRecord } from '@cadre/protocol';
import { CONFTEST, GRADLE, iniSections, restorePassages, restorePom } from './passages.ts';
import type { Reach } from './reach.ts';
import { listAt, setAt, type Table, valueAt } from './tree.ts';

interface Context {
  file: string;
  tools: Set<string>;
  reach: Reach;
}

/** The new text with the old checks, or undefined if it has them already. Throws if either text is malformed. */
type Restore = (before: string, after: string, context: Context) => Promise<string | undefined> | string | undefined;
type Edit = (old: Table, now: Table, context: Context) => void;

const PACKAGE_KEYS = ['jest', 'mocha', 'ava', 'vitest', 'c8', 'nyc', 'eslintConfig', 'eslintIgnore', 'prettier'];
/** Of these tools' tables, the rest is about packaging. */
const PYPROJECT_KEYS: Record<string, string> = { hatch: 'hatch.envs', pdm: 'pdm.scripts' };
const HATCH_ENVS = ['tool', 'hatch', 'envs'];
const CARGO_KEYS = ['package.autotests', 'lib.test', 'lib.doctest', 'lib.harness', 'lints', 'profile.test'];
const CARGO_WORKSPACE_KEYS = ['workspace.lints', 'workspace.exclude'];
const CARGO_TARGET_KEYS = ['test', 'harness', 'required-features'];

const by =
  (...names: string[]) =>
  (tools: Set<string>): boolean =>
    names.some((name) => tools.has(name));
const byPython = by('coverage', 'ruff', 'mypy', 'pyright', 'flake8', 'pylint', 'black', 'isort');

/** Files in which only some entries define the checks. */
export const MANIFESTS: { name: RegExp; isReadBy(tools: Set<string>): boolean; restore: Restore }[] = [
  { name: /^package\.json$/, isReadBy: by('npm', 'eslint', ...PACKAGE_KEYS), restore: structured(json, editPackage) },
  {
    name: /^pnpm-workspace\.yaml$/,
    isReadBy: by('workspaces'),
    restore: structured(yaml, (old, now) => restoreMembers(old, now, ['packages'])),
  },
  { name: /^pyproject\.toml$/, isReadBy: byPython, restore: structured(toml, editPyproject) },
  { name: /^Cargo\.toml$/, isReadBy: by('cargo'), restore: structured(toml, editCargo) },
  {
    name: /^(setup\.cfg|tox\.ini)$/,
    isReadBy: byPython,
    restore: (before, after, { tools }) => restorePassages(before, after, iniSections(tools)),
  },
  {
    name: /^conftest\.py$/,
    isReadBy: by('pytest'),
    restore: (before, after) => restorePassages(before, after, CONFTEST),
  },
  { name: /^pom\.xml$/, isReadBy: by('mvn'), restore: restorePom },
  {
    name: /\.gradle(\.kts)?$/,
    isReadBy: by('gradle'),
    restore: (before, after) => restorePassages(before, after, GRADLE),
  },
];

interface Format {
  parse(text: string): unknown;
  print(table: Table, like: string): string;
}

async function json(): Promise<Format> {
  return {
    parse: JSON.parse,
    print: (table, like) => JSON.stringify(table, null, /^[ \t]+/m.exec(like)?.[0]) + (like.endsWith('\n') ? '\n' : ''),
  };
}

async function toml(): Promise<Format> {
  const { parse, stringify } = await import('smol-toml');
  // These options keep 1 and 1.0 apart.
  return {
    parse: (text) => parse(text, { integersAsBigInt: true }),
    print: (table) => stringify(table, { numbersAsFloat: true }),
  };
}

async function yaml(): Promise<Format> {
  const { parse, stringify } = await import('yaml');
  return { parse, print: (table) => stringify(table) };
}

function structured(load: () => Promise<Format>, edit: Edit): Restore {
  return async (before, after, context) => {
    const { parse, print } = await load();
    const [old, now, untouched] = [before, after, after].map((text) => (text ? parse(text) : {}));
    if (!isRecord(old) || !isRecord(now)) throw new TypeError('The manifest is not a table.');
    edit(old, now, context);
    return isDeepStrictEqual(now, untouched) ? undefined : print(now, after);
  };
}

function restoreEntries(old: unknown, now: Table, paths: (string | string[])[]): void {
  for (const path of paths.map((keys) => (typeof keys === 'string' ? keys.split('.') : keys))) {
    if (!isDeepStrictEqual(valueAt(old, path), valueAt(now, path))) setAt(now, path, valueAt(old, path));
  }
}

/** Members may be added, but not removed or excluded. */
function restoreMembers(old: Table, now: Table, path: string[]): void {
  const [were, are] = [listAt(old, path), listAt(now, path)];
  const kept = are.filter((member) => !member.startsWith('!') || were.includes(member));
  const all = new Set([...were, ...kept]);
  if (kept.length < are.length || were.some((member) => !are.includes(member))) setAt(now, path, [...all]);
}

function editPackage(old: Table, now: Table, { file, tools, reach }: Context): void {
  const scripts = [...(reach.scripts.get(file) ?? [])].map((name) => ['scripts', name]);
  const keys = PACKAGE_KEYS.filter((key) => scripts.length > 0 || tools.has(key.replace(/[A-Z].*/, '')));
  restoreEntries(old, now, [...scripts, ...keys]);
  restoreMembers(old, now, isRecord(now.workspaces) ? ['workspaces', 'packages'] : ['workspaces']);
}

function editPyproject(old: Table, now: Table, { tools }: Context): void {
  // An environment's new dependencies stay, like any others.
  for (const environment of Object.keys(valueAt(old, HATCH_ENVS) ?? {})) {
    if (!valueAt(now, [...HATCH_ENVS, environment])) continue;
    const paths = ['dependencies', 'extra-dependencies'].map((key) => [...HATCH_ENVS, environment, key]);
    restoreEntries(now, old, paths);
  }
  restoreEntries(
    old,
    now,
    [...tools].map((name) => `tool.${PYPROJECT_KEYS[name] ?? name}`),
  );
}

function editCargo(old: Table, now: Table, { file, reach }: Context): void {
  restoreEntries(old, now, [...CARGO_KEYS, ...CARGO_WORKSPACE_KEYS]);
  restoreMembers(old, now, ['workspace', 'members']);
  const defaults = ['workspace', 'default-members'];
  if (valueAt(old, defaults)) restoreMembers(old, now, defaults);
  else restoreEntries(old, now, [defaults]);
  for (const [kind, folder] of Object.entries({ test: 'tests', bin: 'src/bin' })) {
    const [were = [], are = []] = [old, now].map((table) => [table[kind]].flat().filter(isRecord));
    const changeOf = ({ name, path = `${folder}/${name}.rs` }: Table): { isNew?: boolean; isDeleted?: boolean } =>
      reach.changed.get(posix.join(posix.dirname(file), String(path))) ?? {};
    for (const target of are) {
      const former = were.find(({ name }) => name === target.name);
      if (former || !changeOf(target).isNew) restoreEntries(former, target, CARGO_TARGET_KEYS);
    }
    const dropped = were.filter(
      (target) => !are.some(({ name }) => name === target.name) && !changeOf(target).isDeleted,
    );
    if (kind === 'test' && dropped.length > 0) now[kind] = [...are, ...dropped];
  }
}

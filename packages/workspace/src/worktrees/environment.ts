import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readlinkSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import { pnpmHomes } from '../commands/sandbox/toolchains.ts';
import { fileAt, statOf } from '../disk/entries.ts';
import { isWithin, moved, realPath } from '../disk/paths.ts';
import { readIfPresent } from '../disk/system.ts';
import { namesIn } from '../disk/walk.ts';
import type { Slot } from './record.ts';
import { pythonFolder, relocated } from './relocation.ts';
import { isVenv, makeStandIn } from './stand-in-venv.ts';

type Environment = Record<string, string>;

/** One of the user's venvs, with the names by which its tool looks for it from the checkout and from the worktree. */
interface Venv {
  path: string;
  names: [string, ...string[]];
}

/**
 * The environment of a command in a worktree. What tools keep for the project outside it is replaced by something of
 * the worktree's own, so that no install or build reaches the user's.
 */
export function environmentIn(slot: Slot, manifests: string[], inherited: Environment): Environment {
  const env = slot.record.isRelocated ? relocated(slot, inherited) : inherited;
  const packages = join(pythonFolder(slot.state), 'packages');
  const PYTHONPATH = [env.PYTHONPATH, existsSync(packages) && packages].filter(Boolean).join(delimiter);
  const foldersWith = (name: string): string[] => manifests.filter((path) => basename(path) === name).map(dirname);
  return {
    ...env,
    ...namedVenvs(slot, inherited, env.PATH),
    ...poetryVenvs(slot, inherited, foldersWith('poetry.lock')),
    ...pipenvVenvs(slot, inherited, foldersWith('Pipfile')),
    ...(foldersWith('Cargo.toml').length > 0 && cargoTarget(slot, inherited)),
    ...pnpmSettings(slot, inherited, foldersWith('pnpm-lock.yaml')),
    ...(PYTHONPATH && { PYTHONPATH }),
    CADRE_PYTHON_PACKAGES: packages,
  };
}

function isOutside({ checkout }: Slot, path: string | undefined): path is string {
  return path !== undefined && isAbsolute(path) && !isWithin(checkout.root, realPath(path));
}

/** Makes the copies that lead to a venv outside the project, a link or a `.venv` file, lead to its stand-in. */
export function leadToStandIns(slot: Slot, copies: string[]): void {
  for (const path of copies) {
    const venv = venvBehind(slot, path);
    const [copy, stats] = [join(slot.directory, path), venv && fileAt(slot.directory, path)];
    if (!venv || !stats) continue;
    rmSync(copy);
    if (stats.isSymbolicLink()) symlinkSync(standInFor(slot, venv), copy);
    else writeFileSync(copy, `${standInFor(slot, venv)}\n`);
  }
}

function venvBehind(slot: Slot, path: string): string | undefined {
  const entry = join(slot.checkout.root, path);
  const stats = statOf(entry);
  const isPointer = stats?.isFile() && basename(path) === '.venv';
  if (!isPointer && !stats?.isSymbolicLink()) return undefined;
  const venv = resolve(dirname(entry), isPointer ? readIfPresent(entry).trim() : readlinkSync(entry));
  return isVenv(venv) && isOutside(slot, venv) ? venv : undefined;
}

function namedVenvs(slot: Slot, env: Environment, path = ''): Environment {
  const own: Environment = {};
  // A `.venv` that git does not ignore has to stay as it is, and tools prefer an activated one.
  const unignored = slot.record.copied.includes('.venv') ? undefined : venvBehind(slot, '.venv');
  const named = {
    VIRTUAL_ENV: env.VIRTUAL_ENV ?? unignored,
    UV_PROJECT_ENVIRONMENT: env.UV_PROJECT_ENVIRONMENT ?? unignored,
  };
  for (const [variable, venv] of Object.entries(named)) {
    if (!isOutside(slot, venv) || !isVenv(venv)) continue;
    const standIn = standInFor(slot, venv);
    const folders = (own.PATH ?? path).split(delimiter).map((folder) => moved(folder, venv, standIn));
    Object.assign(own, { [variable]: standIn, PATH: folders.join(delimiter) });
  }
  return own;
}

function standInFor(slot: Slot, venv: string): string {
  const path = realPath(venv);
  const name = basename(path);
  return join(
    standInsFor(slot, `venv-${digestOf(path)}`, () => [{ path: venv, names: [name] }]),
    name,
  );
}

/** Poetry names a venv `<project>-<digest of its folder>-py<version>`. */
function poetryVenvs(slot: Slot, env: Environment, projects: string[]): Environment {
  if (projects.length === 0) return {};
  const find = (): Venv[] => {
    const folder = poetryFolder(env);
    return projects.flatMap((project) => {
      const [there, here] = [digestOf(join(slot.checkout.root, project)), digestOf(join(slot.directory, project))];
      const names = namesIn(folder).filter((name) => name.includes(`-${there}-py`));
      return names.map((name): Venv => ({ path: join(folder, name), names: [name, name.replace(there, here)] }));
    });
  };
  return { POETRY_VIRTUALENVS_PATH: standInsFor(slot, 'poetry', find) };
}

function poetryFolder(env: Environment): string {
  const home = env.HOME ?? homedir();
  const [settings, caches] =
    process.platform === 'darwin'
      ? [join(home, 'Library/Application Support'), join(home, 'Library/Caches')]
      : [env.XDG_CONFIG_HOME ?? join(home, '.config'), env.XDG_CACHE_HOME ?? join(home, '.cache')];
  const config = readIfPresent(join(env.POETRY_CONFIG_DIR ?? join(settings, 'pypoetry'), 'config.toml'));
  const setting = (name: string): string | undefined => new RegExp(`^${name} *= *"(.+)"`, 'm').exec(config)?.[1];
  const cache = env.POETRY_CACHE_DIR ?? setting('cache-dir') ?? join(caches, 'pypoetry');
  const folder = env.POETRY_VIRTUALENVS_PATH ?? setting('path') ?? '{cache-dir}/virtualenvs';
  return folder.replace('{cache-dir}', () => cache).replace(/^~/, () => home);
}

/** Pipenv names a venv `<folder>-<digest of its Pipfile's path>`. */
function pipenvVenvs(slot: Slot, env: Environment, projects: string[]): Environment {
  if (projects.length === 0) return {};
  const folder =
    env.WORKON_HOME ?? join(env.XDG_DATA_HOME ?? join(env.HOME ?? homedir(), '.local/share'), 'virtualenvs');
  const nameAt = (project: string): string =>
    `${basename(project)
      .replace(/[ &$`!*@"()[\]\\\r\n\t]/g, '_')
      .slice(0, 42)}-${digestOf(join(project, 'Pipfile'))}`;
  const find = (): Venv[] =>
    projects.map((project) => {
      const name = nameAt(join(slot.checkout.root, project));
      return { path: join(folder, name), names: [name, nameAt(join(slot.directory, project))] };
    });
  return { WORKON_HOME: standInsFor(slot, 'pipenv', find) };
}

/** Only for pnpm's projects, since npm warns of settings that it does not know. */
function pnpmSettings({ checkout }: Slot, env: Environment, projects: string[]): Environment {
  if (projects.length === 0) return {};
  const installed = projects.map((project) =>
    readIfPresent(join(checkout.root, project, 'node_modules/.modules.yaml')),
  );
  const stores = pnpmHomes(env.HOME ?? homedir(), env).map((folder) => join(folder, 'store'));
  // Where it cannot link to the user's store, it would start another in the worktree and install everything anew.
  const store = stores.find((folder) => installed.some((text) => text.includes(folder)));
  // Through a hard link into the store, a patch to a package would reach the user's copy.
  return { npm_config_package_import_method: 'clone-or-copy', ...(store && { npm_config_store_dir: store }) };
}

/** In a shared folder, cargo would take what one tree has built for another's. */
function cargoTarget(slot: Slot, env: Environment): Environment {
  const config = readIfPresent(join(env.CARGO_HOME ?? join(env.HOME ?? homedir(), '.cargo'), 'config.toml'));
  const named = env.CARGO_TARGET_DIR ?? env.CARGO_BUILD_TARGET_DIR;
  const isShared = named ? isOutside(slot, named) : /^\s*(build\.)?target-dir *=/m.test(config);
  return isShared ? { CARGO_TARGET_DIR: join(pythonFolder(slot.state), 'cargo') } : {};
}

/** Gives the folder that holds them. It is made out of the reach of commands, which could put links in the way. */
function standInsFor({ state }: Slot, kind: string, find: () => Venv[]): string {
  const [folder, draft] = [join(pythonFolder(state), kind), join(state, 'draft')];
  if (statOf(folder)) return folder;
  rmSync(draft, { recursive: true, force: true });
  for (const each of [draft, dirname(folder)]) mkdirSync(each, { recursive: true });
  for (const { path, names } of find().filter((venv) => isVenv(venv.path))) {
    const [name, ...aliases] = names;
    makeStandIn(path, join(draft, name), join(folder, name));
    for (const alias of aliases) symlinkSync(name, join(draft, alias));
  }
  renameSync(draft, folder);
  return folder;
}

function digestOf(path: string): string {
  return createHash('sha256').update(path).digest('base64url').slice(0, 8);
}

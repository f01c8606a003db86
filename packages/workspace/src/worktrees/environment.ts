import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, delimiter, dirname, isAbsolute, join } from 'node:path';
import { statOf } from '../disk/entries.ts';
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
    ...(PYTHONPATH && { PYTHONPATH }),
    CADRE_PYTHON_PACKAGES: packages,
  };
}

function isOutside({ checkout }: Slot, path: string | undefined): path is string {
  return path !== undefined && isAbsolute(path) && !isWithin(checkout.root, realPath(path));
}

function namedVenvs(slot: Slot, env: Environment, path = ''): Environment {
  const own: Environment = {};
  for (const variable of ['VIRTUAL_ENV', 'UV_PROJECT_ENVIRONMENT']) {
    const venv = env[variable];
    if (!isOutside(slot, venv) || !isVenv(venv)) continue;
    const name = basename(venv);
    const standIn = join(
      standInsFor(slot, `venv-${digestOf(venv)}`, () => [{ path: venv, names: [name] }]),
      name,
    );
    const folders = (own.PATH ?? path).split(delimiter).map((folder) => moved(folder, venv, standIn));
    Object.assign(own, { [variable]: standIn, PATH: folders.join(delimiter) });
  }
  return own;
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

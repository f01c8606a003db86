import { existsSync } from 'node:fs';
import { join, posix, relative } from 'node:path';
import { isWithin, realPath } from '../disk/paths.ts';
import { folderOf, upFrom } from './folders.ts';
import { installsFor } from './installs.ts';
import { JAVASCRIPT } from './javascript.ts';
import type { Ecosystem, Install, Manifests } from './manifests.ts';
import { PYTHON, VENVS } from './python.ts';
import { isFilledByPip, lineToCopyVenv, projectsIn } from './venv-copy.ts';

/** Where a worker makes its copy of a venv that lies outside the project. */
export const COPIED_VENV = '.venv';

/** How a machine that has only the project's files gets the dependencies that the user's checkout has. */
export interface Groundwork {
  installs: Install[];
  /** The venv among them that the user has activated. */
  venv?: string;
}

export interface Installed extends Pick<Manifests, 'after' | 'isInCheckout'> {
  root: string;
  /** All of the project's manifests and lockfiles. */
  manifests: string[];
  env: NodeJS.ProcessEnv;
}

export async function groundworkFor({ root, manifests, after, isInCheckout, env }: Installed): Promise<Groundwork> {
  const isOf = ({ files }: Ecosystem, path: string): boolean => files.some(([pattern]) => pattern.test(`/${path}`));
  const isLocked = (path: string): boolean => /(^|\/)((uv|poetry|pdm)\.lock|Pipfile(\.lock)?)$/.test(path);
  const python = manifests.filter((path) => isOf(PYTHON, path));
  const inside = [...new Set(['', ...python.flatMap((path) => upFrom(folderOf(path)))])]
    .flatMap((folder) => VENVS.map((name) => posix.join(folder, name)))
    .filter((venv) => isInCheckout(`${venv}/pyvenv.cfg`));
  const active = env.VIRTUAL_ENV && existsSync(env.VIRTUAL_ENV) ? realPath(env.VIRTUAL_ENV) : undefined;
  const outside = active && !isWithin(root, active) && inside.length === 0 && python.length > 0 ? active : undefined;
  const venvs = [...inside.map((venv) => [join(root, venv), venv]), ...(outside ? [[outside, COPIED_VENV]] : [])];
  // A project's authors may use uv where this user does not.
  const isPassedOver = (lock: string): boolean =>
    venvs.some(([venv = '', to = '']) => lock === posix.join(folderOf(to), 'uv.lock') && isFilledByPip(venv));
  const lockedFolders = python.filter((path) => isLocked(path) && !isPassedOver(path)).map(folderOf);
  const copies = venvs
    .filter(([, to = '']) => !lockedFolders.includes(folderOf(to)))
    .map(([venv = '', to = '']) => ({ folder: '', command: lineToCopyVenv(venv, root, to) }));

  // A project's other manifests, those of its website say, cost time and may not install at all.
  const isInUse = (path: string): boolean => {
    const has = (name: string): boolean => isInCheckout(posix.join(folderOf(path), name));
    if (isOf(JAVASCRIPT, path)) return has('node_modules') || has('.pnp.cjs');
    if (!isOf(PYTHON, path)) return true;
    if (!lockedFolders.includes(folderOf(path)))
      return copies.length === 0 && /^(requirements\.txt|pyproject\.toml)$/.test(path);
    return !folderOf(path) || VENVS.some(has);
  };
  const packages = venvs.length > 0 ? venvs.flatMap(([venv = '']) => projectsIn(venv)) : undefined;
  const changed = manifests.filter(isInUse);
  const found = await installsFor({ changed, before: () => undefined, after, isInCheckout, packages });
  const venv = outside ? COPIED_VENV : inside.find((each) => active && each === relative(root, active));
  return { installs: [...copies, ...found], venv };
}

import { existsSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isWithin, quoted, realPath } from '../disk/paths.ts';
import { readIfPresent } from '../disk/system.ts';
import { namesIn } from '../disk/walk.ts';
import { attempt, field } from './manifests.ts';

const DIST_INFO = /^(.+?)-(.+)\.dist-info$/;

/**
 * The shell line that makes a venv at `to` with the packages that `venv` has. One that was filled by hand has more than
 * any manifest names, pytest above all. The line runs at the top of a copy of `root`.
 */
export function lineToCopyVenv(venv: string, root: string, to: string): string {
  const { python, packages, names } = contentsOf(venv);
  const [pinned, own]: [string[], string[]] = [[], []];
  for (const name of names) {
    const [, project, version] = DIST_INFO.exec(name) ?? [];
    const source = sourceOf(packages, name);
    if (source && isWithin(root, source)) own.push('-e', `./${relative(root, source)}`);
    else if (project && project !== 'pip' && source === undefined) pinned.push(`${project}==${version}`);
  }
  const install = (words: string[]): string =>
    `${quoted(to)}/bin/python -m pip install --quiet --no-input --disable-pip-version-check ${words.map(quoted).join(' ')}`;
  return [
    `{ ${python} -V >/dev/null 2>&1 && python=${python} || python=python3; } && $python -m venv ${quoted(to)}`,
    ...(pinned.length > 0 ? [install(['--no-deps', ...pinned])] : []),
    ...(own.length > 0 ? [install(own)] : []),
  ].join(' && ');
}

/** The projects that it has, as their folders spell them. */
export function projectsIn(venv: string): string[] {
  return contentsOf(venv).names.flatMap((name) => DIST_INFO.exec(name)?.[1] ?? []);
}

/** Whether pip has put anything there beyond what a new venv has. */
export function isFilledByPip(venv: string): boolean {
  const { packages, names } = contentsOf(venv);
  return names
    .filter((name) => DIST_INFO.test(name) && !/^(pip|setuptools|wheel)-/.test(name))
    .some((name) => readIfPresent(join(packages, name, 'INSTALLER')).trim() === 'pip');
}

function contentsOf(venv: string): { python: string; packages: string; names: string[] } {
  const python = namesIn(join(venv, 'lib')).find((name) => /^python3\.\d+$/.test(name)) ?? 'python3';
  const packages = join(venv, 'lib', python, 'site-packages');
  return { python, packages, names: existsSync(packages) ? namesIn(packages).sort() : [] };
}

/** The folder that it was installed from. Undefined if it came from an index, and empty if from any other address. */
function sourceOf(packages: string, name: string): string | undefined {
  if (name.endsWith('.egg-link')) {
    const [code = '', top = ''] = readIfPresent(join(packages, name)).split('\n');
    return realPath(resolve(code, top));
  }
  const url = attempt(() => field(JSON.parse(readIfPresent(join(packages, name, 'direct_url.json'))), 'url'));
  if (typeof url !== 'string') return undefined;
  const path = url.startsWith('file:') ? fileURLToPath(url) : '';
  return existsSync(join(path, '/.')) && path ? realPath(path) : '';
}

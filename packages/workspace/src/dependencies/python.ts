import { posix } from 'node:path';
import { quoted } from '../disk/paths.ts';
import { folderOf, isSideFolder, upFrom, workspaceOf } from './folders.ts';
import {
  attempt,
  type Ecosystem,
  type Essence,
  has,
  type Install,
  type Project,
  strings,
  tomlField,
  tomlFields,
  wholeText,
  withoutComments,
} from './manifests.ts';

export const VENVS = ['.venv', 'venv', 'env'];
const EXTRAS = 'project.optional-dependencies';
const GROUPS = 'dependency-groups';

/** `apart` keeps a worktree's install out of a conda environment or the system's Python, which have no stand-in. */
const LOCKING_TOOLS: { marks: string[]; apart?: string; command(folder: string, project: Project): string }[] = [
  { marks: ['uv.lock'], command: uvSync },
  {
    marks: ['poetry.lock'],
    apart: 'unset CONDA_PREFIX; export POETRY_VIRTUALENVS_CREATE=true; ',
    // Poetry 1 upgrades everything without `--no-update`, and Poetry 2 does not know that option.
    command: () => '(poetry lock -n --no-update 2>/dev/null || poetry lock -n) && poetry install -n',
  },
  { marks: ['pdm.lock'], command: () => 'pdm install' },
  { marks: ['Pipfile.lock', 'Pipfile', 'pylock.toml'], command: () => 'pipenv install --dev' },
];

function addedAt(path: string, key: string, project: Project): string[] {
  const old = strings(tomlField(project.before(path), key, project));
  return strings(tomlField(project.after(path), key, project)).filter((requirement) => !old.includes(requirement));
}

/** The extras or groups that have gained or changed a requirement. */
function grownLists(path: string, table: string, project: Project): { name: string; added: string[] }[] {
  const [before, after] = [project.before(path), project.after(path)].map((text) =>
    Object(tomlField(text, table, project)),
  );
  return Object.keys(after)
    .map((name) => ({ name, added: strings(after[name]).filter((each) => !strings(before[name]).includes(each)) }))
    .filter(({ added }) => added.length > 0 && isInUse(added, project));
}

/** A requirement with a marker may be for another platform. */
function isInUse(requirements: string[], { packages }: Project): boolean {
  const names = packages?.map(packageName);
  const isThere = (requirement: string): boolean => names?.includes(packageName(requirement)) ?? true;
  return requirements.some(isThere) && requirements.every((each) => isThere(each) || each.includes(';'));
}

function uvSetting(folder: string, key: string, project: Project): unknown {
  return tomlField(project.after(posix.join(folder, 'pyproject.toml')), `tool.uv.${key}`, project);
}

function uvWorkspaceOf(folder: string, project: Project): string | undefined {
  return workspaceOf(folder, (root) => [
    ...strings(uvSetting(root, 'workspace.members', project)),
    ...strings(uvSetting(root, 'workspace.exclude', project)).map((glob) => `!${glob}`),
  ]);
}

function uvSync(folder: string, project: Project): string {
  const options = project.changed
    .filter((path) => posix.basename(path) === 'pyproject.toml')
    .filter((path) => folderOf(path) === folder || uvWorkspaceOf(folderOf(path), project) === folder)
    .flatMap((path) => [
      ...grownLists(path, EXTRAS, project).map(({ name }) => quoted(`--extra=${name}`)),
      ...grownLists(path, GROUPS, project).map(({ name }) => quoted(`--group=${name}`)),
    ]);
  return [
    'uv sync --inexact',
    ...(uvSetting(folder, 'workspace', project) ? ['--all-packages'] : []),
    ...(uvSetting(folder, 'conflicts', project) ? [] : new Set(options)),
  ].join(' ');
}

function packageName(requirement: unknown): string | undefined {
  return /[\w.-]+/
    .exec(String(requirement))?.[0]
    .toLowerCase()
    .replace(/[_.-]+/g, '-');
}

function pipArguments(path: string, folder: string, project: Project): string | undefined {
  const text = project.after(path);
  if (text === undefined || /(\.lock|Pipfile)$/.test(path)) return undefined;
  if (path.endsWith('.txt')) return `-r ${quoted(`./${posix.relative(`/${folder}`, `/${path}`)}`)}`;
  if (!path.endsWith('.toml') || !attempt(() => project.parseToml(text))) return '-e .';
  // An extra may name the project itself, which must not come from a registry.
  const ownName = packageName(tomlField(text, 'project.name', project));
  const added = [
    ...addedAt(path, 'project.dependencies', project),
    ...[EXTRAS, GROUPS].flatMap((table) => grownLists(path, table, project).flatMap((list) => list.added)),
  ].filter((requirement) => packageName(requirement) !== ownName);
  return added.length > 0 ? `-- ${[...new Set(added)].map(quoted).join(' ')}` : undefined;
}

function pipInstall(path: string, folder: string, project: Project): Install | undefined {
  const venv = upFrom(folder)
    .flatMap((at) => VENVS.map((name) => posix.join(at, name)))
    .find((candidate) => project.isInCheckout(`${candidate}/pyvenv.cfg`));
  const wanted = pipArguments(path, folder, project);
  if (!wanted || (isSideFolder(folder) && folderOf(venv ?? '') !== folder)) return undefined;
  if (!venv) {
    const command = `python3 -m pip install --target "$CADRE_PYTHON_PACKAGES" --upgrade --no-input ${wanted}`;
    return { folder, command, inCheckout: `python3 -m pip install --no-input ${wanted}` };
  }
  const python = `${posix.relative(`/${folder}`, `/${venv}`)}/bin/python`;
  const command = project.isInCheckout(`${venv}/bin/pip`)
    ? `${python} -m pip install --no-input ${wanted}`
    : `uv pip install --python ${python} ${wanted}`;
  return { folder, command, inCheckout: command };
}

/** Many tools write a pylock.toml, and only pipenv keeps one up to date. */
function isMarked(folder: string, name: string, project: Project): boolean {
  if (name !== 'pylock.toml') return has(project, folder, name);
  return tomlField(project.after(posix.join(folder, name)), 'created-by', project) === 'pipenv';
}

/** A project may be locked by uv while this user, who made the venv with Python alone, has no uv. */
function orPip(sync: string, path: string, folder: string, project: Project): string {
  const holds = (name: string): boolean => VENVS.some((venv) => project.isInCheckout(posix.join(folder, venv, name)));
  const pip = holds('bin/pip') && !holds('CACHEDIR.TAG') && pipInstall(path, folder, project);
  return pip ? `if command -v uv >/dev/null; then ${sync}; else ${pip.command}; fi` : sync;
}

function installFor(path: string, project: Project): Install | undefined {
  const own = folderOf(path.replace(/requirements\/[^/]+\.txt$/, ''));
  const start = uvWorkspaceOf(own, project) ?? own;
  const standsApart = isSideFolder(start) || VENVS.some((name) => has(project, start, `${name}/pyvenv.cfg`));
  for (const folder of standsApart ? [start] : upFrom(start)) {
    const tool = LOCKING_TOOLS.find(({ marks }) => marks.some((name) => isMarked(folder, name, project)));
    const locking = tool?.command(folder, project);
    const command = locking && tool?.command === uvSync ? orPip(locking, path, folder, project) : locking;
    if (command) return { folder, command: `${tool?.apart ?? ''}${command}`, inCheckout: command };
  }
  return pipInstall(path, own, project);
}

const setupRequirements: Essence = (text) =>
  text
    .match(/^\[options(\.extras_require)?\](\n(?!\[).*)*/gm)
    ?.join()
    .trim();

export const PYTHON: Ecosystem = {
  files: [
    [
      /\/pyproject\.toml$/,
      tomlFields(
        ...['project.dependencies', EXTRAS, GROUPS, 'tool.uv', 'tool.pdm.dev-dependencies'],
        ...['dependencies', 'dev-dependencies', 'group', 'source'].map((key) => `tool.poetry.${key}`),
      ),
    ],
    [/\/setup\.cfg$/, setupRequirements],
    [/\/(setup\.py|Pipfile|([^/]*[_.-])?requirements([_./-][^/]*)?\.txt)$/, withoutComments(/(^|\s)#.*/g)],
    [/\/(uv|poetry|pdm|Pipfile)\.lock$/, wholeText],
  ],
  installFor,
};

import { posix } from 'node:path';
import { folderOf, isSideFolder, upFrom, workspaceOf } from './folders.ts';
import {
  attempt,
  differs,
  type Ecosystem,
  field,
  has,
  type Install,
  jsonFields,
  type Project,
  strings,
  wholeText,
  withoutComments,
} from './manifests.ts';

interface Tool {
  name: string;
  lockfiles: string[];
  command: string;
  /** Keeps it from making a lockfile in a project that has none. */
  lockless?: string;
}

const NPM: Tool = {
  name: 'npm',
  lockfiles: ['package-lock.json', 'npm-shrinkwrap.json'],
  command: 'npm install --no-audit --no-fund',
  lockless: '--no-package-lock',
};
const YARN: Tool = {
  name: 'yarn',
  lockfiles: ['yarn.lock'],
  command: 'yarn install --non-interactive',
  lockless: '--no-lockfile',
};
const BERRY: Tool = { name: 'yarn', lockfiles: ['yarn.lock'], command: 'yarn install --no-immutable' };
/** npm comes last, since its lockfile is the one that is left behind by mistake. */
const TOOLS: Tool[] = [
  {
    name: 'pnpm',
    lockfiles: ['pnpm-lock.yaml', 'pnpm-workspace.yaml'],
    command: 'CI=1 pnpm install --no-frozen-lockfile',
    lockless: '--no-lockfile',
  },
  YARN,
  { name: 'bun', lockfiles: ['bun.lock', 'bun.lockb'], command: 'bun install', lockless: '--no-save' },
  NPM,
];

const DEPENDENCY_FIELDS = [
  ...['dependencies', 'devDependencies', 'optionalDependencies', 'peerDependencies', 'peerDependenciesMeta'],
  ...['overrides', 'resolutions', 'patchedDependencies', 'catalog', 'catalogs', 'pnpm', 'workspaces', 'packageManager'],
];
/** What a workspace links its members by. */
const LINK_FIELDS = ['name', 'bin'];

function packageField(folder: string, key: string, project: Project): unknown {
  return attempt(() => field(JSON.parse(project.after(posix.join(folder, 'package.json')) ?? ''), key));
}

function membersOf(root: string, project: Project): string[] {
  const yaml = project.after(posix.join(root, 'pnpm-workspace.yaml'))?.replace(/#.*/g, '') ?? '';
  const list = /^packages:((?:.|\n(?![a-z]))*)/im.exec(yaml)?.[1] ?? '';
  return [
    ...(list.match(/(?:[^\s'"[\],{]|\{.*?\})+/g) ?? []),
    ...['workspaces', 'workspaces.packages'].flatMap((key) => strings(packageField(root, key, project))),
  ];
}

function isLocked(folder: string, { lockfiles }: Tool, project: Project): boolean {
  return lockfiles.some((name) => has(project, folder, name));
}

function toolAt(folder: string, project: Project): Tool | undefined {
  const named = String(packageField(folder, 'packageManager', project));
  const tool =
    TOOLS.find(({ name }) => named.startsWith(`${name}@`)) ?? TOOLS.find((each) => isLocked(folder, each, project));
  const isBerry =
    /^yarn@(?!1\.)/.test(named) || /^__metadata:/m.test(project.after(posix.join(folder, 'yarn.lock')) ?? '');
  return tool === YARN && isBerry ? BERRY : tool;
}

function standsAlone(folder: string, project: Project): boolean {
  const isNew = project.before(posix.join(folder, 'package.json')) === undefined;
  return !folder || project.isInCheckout(posix.join(folder, 'node_modules')) || (isNew && !isSideFolder(folder));
}

function installFor(path: string, project: Project): Install | undefined {
  const own = folderOf(path);
  const hasLockfile = TOOLS.some((tool) => isLocked(own, tool, project));
  const workspace = hasLockfile ? undefined : workspaceOf(own, (root) => membersOf(root, project));
  if (workspace === undefined) {
    if (!has(project, own, 'package.json') && !has(project, own, 'pnpm-workspace.yaml')) return undefined;
    if (!hasLockfile && !standsAlone(own, project)) return undefined;
    if (path.endsWith('package.json') && !differs(path, jsonFields(...DEPENDENCY_FIELDS), project)) return undefined;
  }
  const folder = workspace ?? own;
  const tool = upFrom(folder).reduce<Tool | undefined>((found, at) => found ?? toolAt(at, project), undefined) ?? NPM;
  const command = tool.lockless && !isLocked(folder, tool, project) ? `${tool.command} ${tool.lockless}` : tool.command;
  return { folder, command, inCheckout: command };
}

export const JAVASCRIPT: Ecosystem = {
  files: [
    [/\/package\.json$/, jsonFields(...DEPENDENCY_FIELDS, ...LINK_FIELDS)],
    [/\/pnpm-workspace\.yaml$/, withoutComments(/(^|\s)#.*/g)],
    [/\/(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|yarn\.lock|bun\.lockb?)$/, wholeText],
  ],
  installFor,
};

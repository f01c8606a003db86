import { existsSync, mkdirSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { PROTECTED_NAMES } from '../../files/names.ts';
import { isWithin } from '../../files/paths.ts';
import type { Confinement } from '../command.ts';
import { type Repository, survey } from './survey.ts';
import { packageCaches, registryHosts } from './toolchains.ts';

const CREDENTIALS = [
  ...['.ssh', '.gnupg', '.aws', '.azure', '.kube', '.docker', '.config/gcloud', '.config/gh', '.config/glab-cli'],
  ...['.netrc', '.git-credentials', '.config/git/credentials', '.pypirc', '.pgpass', '.vault-token', '.terraform.d'],
  ...['.password-store', '.config/op', '.local/share/keyrings', 'Library/Keychains', '.gem/credentials'],
  ...['.claude/.credentials.json', '.claude.json', '.codex', '.gemini', '.grok', '.kimi-code', '.local/share/opencode'],
  ...['.mozilla', '.config/google-chrome', '.config/chromium', 'Library/Application Support/Google/Chrome'],
  // Keys are exported in these.
  ...['.bashrc', '.bash_profile', '.profile', '.zshrc', '.zshenv', '.zprofile', '.bash_history', '.zsh_history'],
];
const REGISTRY_CREDENTIALS = ['.npmrc', '.cargo/credentials', '.cargo/credentials.toml'];

/** What one command may touch. Paths are real, and the longest that covers a file decides. */
export interface Policy {
  workspace: string;
  writable: string[];
  /** Read-only though inside a writable folder. Those of `guardedPaths` need not exist. */
  readOnly: string[];
  hidden: string[];
  /** Needed by the command, even inside a hidden or a private folder. */
  visible: string[];
  hosts: string[];
}

export interface Surroundings {
  cwd: string;
  home: string;
  cadreHome: string;
  stateDir: string;
  /** The folder that holds every command's temporary files. */
  scratch: string;
  /** This command's temp folder and build cache. */
  own: string[];
  env: Record<string, string>;
  repository: Repository | undefined;
}

export async function policyFor(confinement: Confinement, around: Surroundings): Promise<Policy> {
  const { workspace, purpose, allowHosts } = confinement;
  const { home, env, repository } = around;
  const trees = repository ? [repository.top, repository.checkout] : [];
  const { protectedPaths, sensitive } = await survey([workspace, ...(purpose === 'agent' ? trees : [])]);
  const gitDirs = repository ? [repository.gitDir, repository.commonDir] : [];
  const cadreHome = existing([around.cadreHome]);
  const granted = created(grantsOf(confinement, home)).filter((path) => !cadreHome.some((it) => isWithin(it, path)));
  const credentials = [...CREDENTIALS, ...(purpose === 'setup' ? [] : REGISTRY_CREDENTIALS)];
  const secrets = [
    ...existing(credentials.map((path) => join(home, path))),
    ...existing(purpose === 'agent' ? sensitive : []).filter((path) =>
      statSync(path, { throwIfNoEntry: false })?.isFile(),
    ),
    // Snapshots hold the same files, which `git log --all` would print.
    ...existing(
      purpose === 'agent' && sensitive.length > 0 && repository ? [join(repository.commonDir, 'refs/cadre')] : [],
    ),
  ];
  return {
    workspace,
    writable: [
      workspace,
      ...granted,
      ...created([...around.own, ...(purpose === 'setup' ? packageCaches(home, env) : [])]),
    ],
    readOnly: [...guardedPaths(workspace, around.cwd), ...existing([...protectedPaths, ...gitDirs])],
    hidden: [
      ...cadreHome,
      ...existing([around.stateDir, around.scratch]),
      ...secrets.filter((it) => !granted.includes(it)),
    ],
    visible: [...existing([...trees, ...gitDirs, home]), ...programFolders(env.PATH)],
    hosts: purpose === 'setup' ? [...allowHosts, ...registryHosts(home, env)] : allowHosts,
  };
}

/** What may not even be created: at the workspace's top, and down to `cwd`, since the project may be a subfolder. */
export function guardedPaths(workspace: string, cwd: string): string[] {
  if (cwd === workspace || !isWithin(workspace, cwd)) return PROTECTED_NAMES.map((name) => join(workspace, name));
  // A stand-in for `.git` would make tools take the subfolder for the repository's top.
  const names = existsSync(cwd) ? PROTECTED_NAMES.filter((name) => name !== '.git') : [];
  return [...guardedPaths(workspace, dirname(cwd)), ...names.map((name) => join(cwd, name))];
}

export function accessTo(policy: Policy, path: string): 'hidden' | 'readOnly' | 'writable' | 'visible' {
  const depthIn = (folders: string[]): number =>
    Math.max(-1, ...folders.filter((folder) => isWithin(folder, path)).map((folder) => folder.length));
  const hidden = depthIn(policy.hidden);
  const writable = depthIn(policy.writable);
  if (hidden >= Math.max(0, writable, depthIn(policy.visible))) return 'hidden';
  if (writable < 0 || hidden > writable) return 'visible';
  return depthIn(policy.readOnly) >= writable ? 'readOnly' : 'writable';
}

/** An entry inside the workspace adds nothing, and a command could have replaced it with a link. */
function grantsOf({ allowWrite, workspace }: Confinement, home: string): string[] {
  const paths = allowWrite.map((entry) =>
    resolve(workspace, entry.replace(/^~(?=$|\/)/, () => home).replace(/\/\*+$/, '')),
  );
  return paths.filter((path) => !isWithin(workspace, path));
}

/** Version managers keep toolchains, or links to them, under /tmp and /run. A `bin` needs the `lib` beside it. */
function programFolders(path = ''): string[] {
  const folders = path.split(':').filter((folder) => /^\/(tmp|run)\/[^/]/.test(folder) && existsSync(folder));
  return folders.map((folder) => resolve(/^(\/[^/]+){2,}\/bin$/.test(folder) ? dirname(folder) : folder));
}

function existing(paths: string[]): string[] {
  return paths.filter(existsSync).map((path) => realpathSync.native(path));
}

function created(folders: string[]): string[] {
  for (const folder of folders) {
    try {
      mkdirSync(folder, { recursive: true });
    } catch {
      // It is a file, or the command could not have made it either.
    }
  }
  return existing(folders);
}

import { existsSync, mkdirSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { isWithin, moved } from '../../disk/paths.ts';
import { isPublicPem } from '../../disk/pem.ts';
import { isInstalled, survey } from '../../disk/survey.ts';
import { commonDirOf, findGitDir } from '../../git/checkout.ts';
import { type Confinement, REGISTRIES } from '../command.ts';
import { findDenied } from './denied.ts';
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
/** Git runs what these name, also when it is started outside the sandbox. */
const GIT_SETTINGS = ['config', 'config.worktree', 'commondir', 'info'];

/** What one command may touch. Paths are real, as the command sees them, and the longest that covers a file decides. */
export interface Policy {
  workspace: string;
  writable: string[];
  /** Read-only though inside a writable folder. */
  readOnly: string[];
  hidden: string[];
  /** Needed by the command, even inside a hidden or a private folder. */
  visible: string[];
  /** Links beside a worktree, which lead to the checkout's neighbours. They open nothing that is hidden. */
  links: string[];
  hosts: string[];
  /** Where what the command sees at a path really is. */
  sourceOf(path: string): string;
}

export interface Surroundings {
  home: string;
  cadreHome: string;
  stateDir: string;
  /** The folder that holds every command's temporary files. */
  scratch: string;
  /** This command's temp folder and build cache. */
  own: string[];
  env: Record<string, string>;
}

export async function policyFor(confinement: Confinement, around: Surroundings): Promise<Policy> {
  const { workspace, purpose, allowHosts, view, git } = confinement;
  const { home, env } = around;
  const shown = (path: string): string => moved(path, workspace, view?.at ?? workspace);
  const { protectedPaths, sensitive } = await surveyFor(confinement);
  const cadreHome = existing([around.cadreHome]);
  const granted = created(grantsOf(confinement, home)).filter((path) => !cadreHome.some((it) => isWithin(it, path)));
  const fetches = allowHosts.includes(REGISTRIES);
  const credentials = [...CREDENTIALS, ...(fetches ? [] : REGISTRY_CREDENTIALS)].map((path) => join(home, path));
  const secretFiles = existing(purpose === 'agent' ? sensitive : []).filter((path) => holdsSecret(confinement, path));
  const repository = repositoryFolders(confinement);
  const settings = git ? GIT_SETTINGS.map((name) => join(git.folder, name)) : repository;
  const own = [...around.own, ...(confinement.own ?? []), ...(git ? [git.folder] : [])];
  const layers = view?.layers.map((path) => join(view.at, path)) ?? [];
  const lent = view?.lent.map((path) => join(view.at, path)) ?? [];
  const denied = purpose === 'agent' ? confinement.denied : undefined;
  const tops = [...new Set([workspace, confinement.checkout ?? workspace])];
  const covered = async (globs: string[] = []): Promise<string[]> => existing(await findDenied(globs, tops)).map(shown);
  const [unreadable, unwritable] = await Promise.all([covered(denied?.read), covered(denied?.write)]);
  const sourceOf = (path: string): string => {
    const own = view ? moved(path, view.at, workspace) : path;
    const showsThrough = lent.includes(path) || (layers.some((layer) => isWithin(layer, path)) && !existsSync(own));
    return showsThrough ? path : own;
  };
  return {
    workspace: shown(workspace),
    writable: [
      ...(confinement.isReadOnly ? [] : [shown(workspace)]),
      ...granted,
      ...created([...own, ...(fetches ? packageCaches(home, env) : [])]),
    ],
    readOnly: [
      ...lent,
      // Nothing in a layer lands, and a mount there would cover what shows through.
      ...unwritable.filter((path) => existsSync(sourceOf(path)) && !layers.some((layer) => isWithin(layer, path))),
      ...existing([...protectedPaths, ...settings])
        .map(shown)
        .filter((path) => !layers.includes(path)),
    ],
    hidden: [
      ...cadreHome,
      ...unreadable,
      ...existing([around.stateDir, around.scratch]),
      ...[...existing(credentials), ...secretFiles.map(shown)].filter((it) => !granted.includes(it)),
    ],
    visible: [
      ...existing([home]),
      ...(view ? [] : existing([confinement.checkout ?? workspace, ...repository])),
      ...(git ? [git.objects] : []),
      ...programFolders(env.PATH),
    ],
    links: confinement.checkout && !view ? linksIn(dirname(workspace)) : [],
    hosts: allowHosts.flatMap((host) => (host === REGISTRIES ? registryHosts(home, env) : host)),
    sourceOf,
  };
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

/** Tests need their certificates, and the keys that are among their own files. */
function holdsSecret({ workspace, isOpenKey }: Confinement, file: string): boolean {
  const isOpen = isWithin(workspace, file) && isOpenKey?.(relative(workspace, file));
  return statSync(file).isFile() && !isOpen && !isPublicPem(file);
}

/** A check may read secrets, and no setting that it changes in a worktree can land. So there only the top counts. */
function surveyFor(confinement: Confinement): ReturnType<typeof survey> {
  const { purpose, workspace, checkout } = confinement;
  if (purpose === 'agent') return survey([workspace, ...inSight(confinement)]);
  return checkout ? survey([workspace], 1) : survey([workspace]);
}

/** What a command sees of the checkout, where secrets may lie too. */
function inSight({ view, checkout }: Confinement): string[] {
  if (!view) return checkout ? [checkout] : [];
  return view.layers.map((path) => join(view.at, path)).filter((folder) => !isInstalled(folder));
}

function repositoryFolders({ workspace, checkout = workspace }: Confinement): string[] {
  const gitDirs = [workspace, checkout].flatMap((top) => findGitDir(top) ?? []);
  return [...gitDirs, ...gitDirs.map(commonDirOf)];
}

/** An entry inside the workspace adds nothing, and a command could have replaced it with a link. */
function grantsOf({ allowWrite, workspace, view }: Confinement, home: string): string[] {
  const top = view?.at ?? workspace;
  const paths = allowWrite.map((entry) => resolve(top, entry.replace(/^~(?=$|\/)/, () => home).replace(/\/\*+$/, '')));
  return paths.filter((path) => !isWithin(top, path));
}

/** Version managers keep toolchains, or links to them, under /tmp and /run. A `bin` needs the `lib` beside it. */
function programFolders(path = ''): string[] {
  const folders = path.split(':').filter((folder) => /^\/(tmp|run)\/[^/]/.test(folder) && existsSync(folder));
  return folders.map((folder) => resolve(/^(\/[^/]+){2,}\/bin$/.test(folder) ? dirname(folder) : folder));
}

function linksIn(folder: string): string[] {
  const entries = readdirSync(folder, { withFileTypes: true });
  return entries.filter((entry) => entry.isSymbolicLink()).map(({ name }) => join(folder, name));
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

import { posix } from 'node:path';
import type { CommandConfig, Work } from '@cadre/protocol';
import { isManifest } from '../dependencies/installs.ts';
import type { Install } from '../dependencies/manifests.ts';
import { quoted } from '../disk/paths.ts';
import { type Difference, differences, filesOf, reversed, withEntries } from '../git/trees.ts';
import type { Checkout } from '../working-tree/checkout.ts';
import { installsIn, isLockfile, type Setup, textsIn } from '../worktrees/installer.ts';
import type { Gate } from './run-gate.ts';
import type { Versions } from './versions.ts';

/** Where the files that the work leaves alone are read. The checkout saves a process, for work that is based on it. */
type Source = 'checkout' | 'tree';

export async function versionsOf({ git, root }: Checkout, work: Work, source: Source = 'checkout'): Promise<Versions> {
  const unchanged = source === 'tree' ? await filesOf(git, work.base) : undefined;
  const changes = await differences(git, work);
  const byPath = new Map(changes.map((change) => [change.path, change]));
  const reader =
    (side: 'before' | 'after') =>
    async (path: string): Promise<string | undefined> => {
      if (!byPath.has(path) && !unchanged) return textsIn(root)(path);
      const entry = byPath.has(path) ? byPath.get(path)?.[side] : unchanged?.get(path);
      return entry && (await git.bytes(['cat-file', 'blob', entry.id], { maxBytes: LARGEST_READ })).toString();
    };
  return {
    changed: changes.map(({ path, before, after }) => ({ path, isNew: !before, isDeleted: !after })),
    before: reader('before'),
    after: reader('after'),
  };
}

const LARGEST_READ = 16 << 20;

/** The work's tree with the gate defined as it was, and the files in which the two differ. */
export async function withFormerDefinition(
  checkout: Checkout,
  gate: Gate,
  due: CommandConfig[],
  work: Work,
  source: Source,
): Promise<{ tree: string; files: string[] }> {
  const { git } = checkout;
  const cwd = posix.join(gate.setup.project, gate.cwd).replace(/^\.\/?$|\/$/, '');
  const versions = await versionsOf(checkout, work, source);
  const former = await (await import('./definition.ts')).formerDefinition(due, cwd, versions);
  const restored: Difference[] = [];
  for (const change of reversed(await differences(git, work)).filter(({ path }) => former.has(path))) {
    const text = former.get(change.path);
    const isWhole = text === (await versions.before(change.path));
    const id =
      !isWhole &&
      text !== undefined &&
      (await git.text(['hash-object', '-w', '--stdin'], { input: Buffer.from(text) }));
    restored.push(
      isWhole ? change : { ...change, after: id ? { mode: change.after?.mode ?? '100644', id } : undefined },
    );
  }
  return { tree: await withEntries(git, work.tree, restored), files: restored.map(({ path }) => path) };
}

/** The installs that would bring the checkout up to work that has just landed there. */
export async function installsAfter(
  checkout: Checkout,
  work: Work,
  { commands, project }: Pick<Setup, 'commands' | 'project'>,
): Promise<Install[]> {
  const versions = await versionsOf(checkout, work);
  const paths = versions.changed.map(({ path }) => path);
  const changed = paths.filter(isManifest);
  const earlier = new Map(await Promise.all(changed.map(async (path) => [path, await versions.before(path)] as const)));
  const after = textsIn(checkout.root);
  const before = (path: string): string | undefined => (earlier.has(path) ? earlier.get(path) : after(path));
  const installs = await installsIn(checkout.root, { changed, before, after });
  if (commands.length === 0) return installs.filter(({ inCheckout }) => inCheckout);
  if (installs.length === 0 && !paths.some(isLockfile)) return [];
  return commands.map(shellLineOf).map((line) => ({ folder: project, command: line, inCheckout: line }));
}

function shellLineOf({ command, args }: CommandConfig): string {
  return args ? [command, ...args].map(quoted).join(' ') : command;
}

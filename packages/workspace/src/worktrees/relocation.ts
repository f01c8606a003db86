import {
  lutimesSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  type Stats,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from 'node:fs';
import { delimiter, dirname, isAbsolute, join, resolve } from 'node:path';
import { onDisk } from '../disk/encoding.ts';
import { fileAt, statOf } from '../disk/entries.ts';
import { isWithin, moved, withPathsMoved } from '../disk/paths.ts';
import { isInstalled } from '../disk/survey.ts';
import { statIfReachable, walk } from '../disk/walk.ts';
import { records } from '../files/records.ts';
import { ripgrep } from '../files/search.ts';
import type { Git } from '../git/git.ts';
import { keepTimes } from './copies.ts';
import { mayBeBuilt } from './kinds.ts';
import type { Slot } from './record.ts';

const LARGEST_REWRITTEN = 4 * 2 ** 20;
const LONG_AGO = new Date('2000-01-01');
const PATHS_PER_SEARCH = 500;

/** For interpreters outside the project, whose editable installs cannot be copied and rewritten. */
const PYTHON_START_UP = `# Written by Cadre: imports that would lead to the checkout lead to this worktree.
import importlib.machinery, importlib.util, os, sys

checkout, worktree = os.environ["CADRE_CHECKOUT"], os.environ["CADRE_WORKTREE"]

def moved(path):
    real = os.path.realpath(path)
    is_in = lambda top: (real + os.sep).startswith(top + os.sep)
    return worktree + real[len(checkout):] if is_in(checkout) and not is_in(worktree) else path

class Editable:
    def __init__(self, finder):
        self.finder = finder
    def __getattr__(self, name):
        return getattr(self.finder, name)
    def find_spec(self, name, path=None, target=None):
        spec = self.finder.find_spec(name, path, target)
        if not (spec and spec.has_location and moved(spec.origin) != spec.origin):
            return spec
        return importlib.util.spec_from_file_location(name, moved(spec.origin))

# Compiled files would be written among the user's own packages.
sys.dont_write_bytecode |= not os.path.realpath(sys.prefix).startswith(worktree + os.sep)
sys.path[:] = [moved(path) if os.path.isabs(path) else path for path in sys.path]
sys.meta_path[:] = [Editable(each) if "editable" in str(getattr(each, "__module__", "")) else each for each in sys.meta_path]

here = os.path.dirname(__file__)
shadowed = importlib.machinery.PathFinder.find_spec("sitecustomize", [path for path in sys.path if path != here])
if shadowed:
    shadowed.loader.exec_module(importlib.util.module_from_spec(shadowed))
`;

/** Makes the links and texts among these copies that name the checkout name the worktree. */
export async function repoint({ checkout: { root }, directory }: Slot, paths: string[]): Promise<void> {
  const searchable: string[] = [];
  const tops = new Set(paths);
  for await (const [path, stats] of walk(directory, paths)) {
    if (stats.isSymbolicLink()) repointLink(root, directory, path, stats);
    else if (tops.has(path) && (stats.isFile() || stats.isDirectory())) searchable.push(path);
  }
  const isOutput = (path: string): boolean => mayBeBuilt(directory, path) && !isInstalled(join(directory, path));
  for await (const file of naming(root, directory, searchable.filter(isOutput), ['--binary'])) {
    // A program with the checkout's path built in would read from there, so a build must take it for outdated.
    if (!repointText(root, directory, file)) lutimesSync(file, LONG_AGO, LONG_AGO);
  }
  const others = searchable.filter((path) => !isOutput(path));
  for await (const file of naming(root, directory, others, [`--max-filesize=${LARGEST_REWRITTEN}`])) {
    repointText(root, directory, file);
  }
}

/** The project's own links that name the checkout would lead a command, or the gate, to the user's files. */
export async function relink(slot: Slot, indexed: Git): Promise<void> {
  const { checkout, directory } = slot;
  const entries = await indexed.fields(['ls-files', '-z', '--stage']);
  const paths = entries.flatMap((entry) => /^120000 .*?\t(.*)$/s.exec(entry)?.[1] ?? []);
  const links = paths.flatMap((path): [string, string][] => {
    const target = targetOf(directory, path);
    const isAstray = target && isAbsolute(target) && isWithin(checkout.root, target) && !isWithin(directory, target);
    return isAstray ? [[path, moved(target, checkout.root, directory)]] : [];
  });
  if (links.length === 0) return;
  slot.update({ links: { ...slot.record.links, ...Object.fromEntries(links) } });
  for (const [path, target] of links) {
    unlinkSync(join(directory, path));
    symlinkSync(target, join(directory, path));
  }
}

/** Such a link is no part of the work. */
export function isRelinked({ directory, record: { links = {} } }: Slot, path: string): boolean {
  return Object.hasOwn(links, path) && targetOf(directory, path) === links[path];
}

function targetOf(directory: string, path: string): string | undefined {
  return fileAt(directory, path)?.isSymbolicLink() ? readlinkSync(onDisk(directory, path), 'utf8') : undefined;
}

/** The files among `paths` in which `root` occurs. */
async function* naming(root: string, directory: string, paths: string[], options: string[]): AsyncGenerator<string> {
  const search = ['--no-config', '--no-messages', '-uu', '-l0F', ...options, '-e', root, '--'];
  for (let at = 0; at < paths.length; at += PATHS_PER_SEARCH) {
    const args = [...search, ...paths.slice(at, at + PATHS_PER_SEARCH)];
    for await (const path of records(await ripgrep(), args, { cwd: directory, separator: '\0' })) {
      yield join(directory, path);
    }
  }
}

function repointLink(root: string, directory: string, path: string, stats: Stats): void {
  const link = join(directory, path);
  const target = readlinkSync(link);
  const destination = resolve(root, dirname(path), target);
  const wanted = !isAbsolute(target) && isWithin(root, destination) ? target : moved(destination, root, directory);
  if (wanted === target || isWithin(directory, target)) return;
  unlinkSync(link);
  symlinkSync(wanted, link);
  keepTimes(link, stats);
}

/** False for a file that is too large, or no text. */
function repointText(root: string, directory: string, file: string): boolean {
  const stats = statIfReachable(file);
  if (!stats) return true;
  const content = stats.size <= LARGEST_REWRITTEN && readFileSync(file);
  if (!content || content.includes(0)) return false;
  const bytesOf = (path: string): string => Buffer.from(path).toString('latin1');
  // A new file, since this one may be a hard link into a package manager's store.
  unlinkSync(file);
  writeFileSync(file, withPathsMoved(content.toString('latin1'), bytesOf(root), bytesOf(directory)), {
    encoding: 'latin1',
    mode: stats.mode,
  });
  // Python would go on using the compiled form of a file with the same time and size.
  if (!file.endsWith('.py')) keepTimes(file, stats);
  return true;
}

/** The environment of a command that runs at the worktree's own path. */
export function relocated(
  { checkout: { root }, directory, state }: Slot,
  inherited: Record<string, string>,
): Record<string, string> {
  const env = Object.fromEntries(
    Object.entries(inherited).map(([name, value]) => [name, withPathsMoved(value, root, directory)]),
  );
  const startUp = join(pythonFolder(state), 'start-up');
  mkdirSync(startUp, { recursive: true });
  // A sandboxed command may have put a link there.
  if (!statOf(join(startUp, 'sitecustomize.py'))) writeFileSync(join(startUp, 'sitecustomize.py'), PYTHON_START_UP);
  return {
    ...env,
    PYTHONPATH: [startUp, env.PYTHONPATH].filter(Boolean).join(delimiter),
    CADRE_CHECKOUT: root,
    CADRE_WORKTREE: directory,
    // Through a hard link into its store, a patch to a package would reach the user's copy.
    UV_LINK_MODE: 'copy',
  };
}

/** Where a worktree keeps what tools would otherwise put outside the project: Python's packages, above all. */
export function pythonFolder(state: string): string {
  return join(state, 'python');
}

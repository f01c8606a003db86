import { createHash } from 'node:crypto';
import { constants, existsSync, readdirSync, realpathSync } from 'node:fs';
import { copyFile, mkdir, readdir, readlink, rename, symlink } from 'node:fs/promises';
import { dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { ignoredAmong } from '../ignored.ts';
import { remove, stampOf, statOf } from '../plumbing/disk.ts';
import { gitFields } from '../plumbing/git.ts';
import { together } from '../plumbing/serial.ts';

/** Package managers rewrite one of these at each install. The other dot names are tools' caches. */
const INSTALL_STATE = ['.package-lock.json', '.modules.yaml', '.yarn-integrity', '.yarn-state.yml'];

export function foldersAtHead(directory: string): Promise<string[]> {
  return gitFields(directory, ['ls-tree', '-r', '-d', '-z', '--name-only', 'HEAD']);
}

/** The checkout's ignored `node_modules` folders that lie in one of `folders`. */
export function findNodeModules(root: string, folders: string[]): Promise<string[]> {
  const found = ['', ...folders]
    .filter((folder) => !folder.split('/').includes('node_modules'))
    .map((folder) => join(folder, 'node_modules'))
    .filter((path) => existsSync(join(root, path)));
  return ignoredAmong(root, found);
}

/** Changes when a package is installed in `folder` or removed from it. */
export function installState(folder: string): string {
  if (!existsSync(folder)) return 'absent';
  const names = readdirSync(folder).filter((name) => !name.startsWith('.') || INSTALL_STATE.includes(name));
  const stamps = names.map((name) => `${name} ${stampOf(statOf(join(folder, name)))}`);
  return createHash('sha1').update(stamps.join('\0')).digest('hex');
}

/** Copies `path` from the checkout, never over what the worktree has there. `spare` is a free path beside it. */
export async function cloneNodeModules(root: string, directory: string, path: string, spare: string): Promise<void> {
  const [from, to] = [join(root, path), join(directory, path)];
  const source = realpathSync(from);
  const roots = [root, realpathSync(root)];
  // A link into the checkout must lead into the worktree instead, or the gate would test the wrong packages.
  const relink = (link: string, target: string): string => {
    const absolute = resolve(dirname(link), target);
    const place = inside(source, absolute) ? join(to, relative(source, absolute)) : undefined;
    const top = roots.find((each) => inside(each, absolute));
    const mapped = place ?? (top && join(directory, relative(top, absolute)));
    return mapped ? relative(dirname(join(to, relative(source, link))), mapped) || '.' : absolute;
  };
  if (statOf(to)) return copyFolder(source, to, relink);
  await remove(spare);
  await copyFolder(source, spare, relink);
  await mkdir(dirname(to), { recursive: true });
  await rename(spare, to);
}

function inside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== '..' && !way.startsWith('../') && !isAbsolute(way);
}

async function copyFolder(from: string, to: string, relink: (link: string, target: string) => string): Promise<void> {
  if (statOf(to)?.isDirectory() === false) return;
  const existed = (await mkdir(to, { recursive: true })) === undefined;
  const copies = (await readdir(from, { withFileTypes: true })).map(async (entry) => {
    const [source, target] = [join(from, entry.name), join(to, entry.name)];
    if (entry.isDirectory()) return copyFolder(source, target, relink);
    if (existed && statOf(target)) return;
    if (entry.isSymbolicLink()) await symlink(relink(source, await readlink(source)), target);
    else if (entry.isFile()) await copyFile(source, target, constants.COPYFILE_FICLONE);
  });
  await together(...copies);
}

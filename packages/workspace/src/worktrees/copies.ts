import { execFile } from 'node:child_process';
import {
  constants,
  copyFileSync,
  lutimesSync,
  mkdirSync,
  readlinkSync,
  rmSync,
  type Stats,
  symlinkSync,
  unlinkSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { messageOf } from '@cadre/protocol';
import { unlessOutOfReach } from '../disk/system.ts';
import { namesIn, pace, statIfReachable } from '../disk/walk.ts';

/** On macOS, Node's own copy does not share blocks. */
const CP = process.platform === 'darwin' ? ['-Rpc'] : ['-a', '--reflink=auto'];

interface Mirroring {
  from: string;
  to: string;
  /** When the copies were last known to be true. */
  since: number;
  /** The worktree's own files, which stay as they are. */
  own: Pick<ReadonlySet<string>, 'has'>;
}

/** Makes `path` in a worktree what it is in the checkout, touching only what differs. Gives what it copied. */
export async function mirror(job: Mirroring, path: string, copied: string[] = []): Promise<string[]> {
  if (job.own.has(path)) return copied;
  const [from, to] = [join(job.from, path), join(job.to, path)];
  const [source, copy] = [statIfReachable(from), statIfReachable(to)];
  await pace();
  if (source?.isDirectory()) {
    if (copy && !copy.isDirectory()) unlinkSync(to);
    mkdirSync(to, { recursive: true });
    for (const name of new Set([...namesIn(from), ...namesIn(to)])) await mirror(job, `${path}/${name}`, copied);
  } else if (!source || !copy || !isTrueCopy(source, copy, job.since)) {
    if (copy?.isDirectory()) for (const name of namesIn(to)) await mirror(job, `${path}/${name}`, copied);
    // A folder stays for the worktree's own files in it.
    if (copy && !(copy.isDirectory() && namesIn(to).length > 0)) rmSync(to, { recursive: true });
    if (source && !statIfReachable(to) && unlessOutOfReach(() => copyWithTimes(from, to, source))) copied.push(path);
  }
  return copied;
}

/** Copies a large folder's content into `to`. What is closed to this user, or goes meanwhile, is left out. */
export async function copyFolder(from: string, to: string): Promise<void> {
  mkdirSync(to, { recursive: true });
  await promisify(execFile)('cp', [...CP, `${from}/.`, to], { env: { ...process.env, LC_ALL: 'C' } }).catch((error) => {
    if (/No space left|quota|ENOENT/i.test(messageOf(error))) throw error;
  });
}

function isTrueCopy(source: Stats, copy: Stats, since: number): boolean {
  const isUntouched = source.ctimeMs <= since && copy.ctimeMs <= since;
  // A power cut can leave a file empty, with its times.
  const isWhole = copy.size > 0 || source.size === 0;
  return isUntouched && isWhole && !copy.isDirectory() && Math.abs(source.mtimeMs - copy.mtimeMs) < 1;
}

function copyWithTimes(from: string, to: string, source: Stats): boolean {
  mkdirSync(dirname(to), { recursive: true });
  if (source.isSymbolicLink()) symlinkSync(readlinkSync(from), to);
  else if (source.isFile()) copyFileSync(from, to, constants.COPYFILE_FICLONE);
  else return false;
  keepTimes(to, source);
  return true;
}

export function keepTimes(path: string | Buffer, { atimeMs, mtimeMs }: Stats): void {
  lutimesSync(path, atimeMs / 1000, mtimeMs / 1000);
}

import { chmod, readFile, writeFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { onDisk } from '../disk/encoding.ts';
import { fileAt } from '../disk/entries.ts';
import { isSensitiveName } from '../disk/names.ts';
import type { Git } from '../git/git.ts';
import type { Difference } from '../git/trees.ts';

const MAX_TEXT_BYTES = 20_000_000;

/** Carries over to the staged file what git does not record about the one that it replaces. */
export async function keepAppearance(git: Git, staged: string, change: Difference): Promise<void> {
  const { directory } = git;
  const { path, before, after } = change;
  const [old, next] = [fileAt(directory, path), fileAt(staged, path)];
  if (!old && next?.isFile() && isSensitiveName(basename(path)))
    await chmod(onDisk(staged, path), Number(next.mode) & 0o700);
  if (!old?.isFile() || !next?.isFile() || !before) return;
  if (old.size < MAX_TEXT_BYTES && next.size < MAX_TEXT_BYTES) await keepLineEnds(git, staged, path, before.id);
  const mode = Number(old.mode) & 0o777;
  const executable = Number(next.mode) & 0o100 ? (mode & 0o444) >> 2 : 0;
  await chmod(onDisk(staged, path), before.mode === after?.mode ? mode : (mode & 0o666) | executable);
}

/** Where git normalises line ends, the user's copy may have other ones than a checkout would give it. */
async function keepLineEnds(git: Git, staged: string, path: string, oldBlob: string): Promise<void> {
  const [old, next] = await Promise.all([readFile(onDisk(git.directory, path)), readFile(onDisk(staged, path))]);
  const wanted = lineEndOf(old);
  if (!wanted || !lineEndOf(next) || lineEndOf(next) === wanted) return;
  const checkedOut = await git.bytes(['cat-file', '--filters', `--path=${path}`, oldBlob]);
  if (lineEndOf(checkedOut) === wanted) return;
  await writeFile(onDisk(staged, path), next.toString('latin1').replace(/\r?\n/g, wanted), 'latin1');
}

function lineEndOf(content: Buffer): string | undefined {
  const end = content.indexOf('\n');
  if (end < 0 || content.includes(0)) return undefined;
  return content[end - 1] === 0x0d ? '\r\n' : '\n';
}

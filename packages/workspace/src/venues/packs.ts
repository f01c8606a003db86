import { CadreError } from '@cadre/protocol';
import type { Git } from '../git/git.ts';

const MB = 2 ** 20;

/** What `trees` hold that `known` do not, as git lists it. Throws if that is too much, or if any of it is missing here. */
export async function objectsBeyond(git: Git, trees: string[], known: string[], maxMb: number): Promise<Buffer> {
  const listed = await git.bytes(['rev-list', '--objects', ...trees, '--ignore-missing', '--not', ...known]);
  const lines = await git.text(['cat-file', '--batch-check=%(objectsize) %(rest)'], { input: listed });
  const sizes = lines.split('\n').map((line) => ({ line, size: Number.parseInt(line, 10) || 0 }));
  const total = sizes.reduce((sum, { size }) => sum + size, 0);
  if (total <= maxMb * MB) return listed;
  const largest = sizes.reduce((a, b) => (b.size > a.size ? b : a)).line.replace(/^\d+ /, '');
  throw new CadreError(
    'workspace-error',
    `${Math.ceil(total / MB)} MB of files would have to travel between the server and a worker, and workers.maxMb is ${maxMb}. \
The largest is ${largest}. Have git ignore or delete what is not needed, or raise the limit.`,
  );
}

export async function packOf(git: Git, trees: string[], known: string[], maxMb: number): Promise<Buffer> {
  const input = await objectsBeyond(git, trees, known, maxMb);
  return git.bytes(['-c', 'pack.compression=1', 'pack-objects', '--stdout', '--quiet', '--window=0'], { input });
}

/** For a worker's own store, where a whole project is far quicker kept as a pack. */
export async function keepPack(git: Git, pack: Buffer): Promise<void> {
  await git.text(pack.length > MB ? ['index-pack', '--stdin'] : ['unpack-objects', '-q'], { input: pack });
}

/** For the server, whose objects are loose. Git refuses malformed trees and paths, and holds no large file in memory. */
export async function unpackStrictly(git: Git, pack: Buffer): Promise<void> {
  await git.text(['-c', 'core.bigFileThreshold=32m', 'unpack-objects', '-q', '--strict'], { input: pack });
}

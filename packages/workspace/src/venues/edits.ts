import { basename } from 'node:path';
import { CadreError } from '@cadre/protocol';
import { fileAt } from '../disk/entries.ts';
import { isProtected, isSensitiveName } from '../disk/names.ts';
import { together } from '../disk/together.ts';
import { rebase } from '../git/merge.ts';
import { type Difference, differences, reversed, withEntries } from '../git/trees.ts';
import { type Answer, refusal } from './messages.ts';
import { objectsBeyond, unpackStrictly } from './packs.ts';
import type { Packed } from './parcels.ts';
import type { CommandJob } from './venue.ts';

const FILE_MODES = ['100644', '100755', '120000'];
const MOST_TRIES = 3;

/**
 * Writes what a command has done on a worker into the writer's worktree. A worker can do no more there than a
 * sandboxed command could. Gives the paths that it may not change.
 */
export async function takeEdits(
  { worktree, written, repository: { checkout } }: CommandJob,
  { parcel, source, withheld }: Packed,
  { work, pack }: Answer<'ended'> & { pack: Buffer },
): Promise<string[]> {
  if (work.base === work.tree) return [];
  const { git, objects, root } = checkout;
  await unpackStrictly(git, pack);
  const [changes] = await together(differences(git, work), objectsBeyond(git, [work.tree], [work.base], parcel.maxMb));
  if (changes.some(({ after }) => after && !FILE_MODES.includes(after.mode)))
    throw refusal('something that is no file');
  const isRefused = ({ path }: Difference): boolean =>
    isProtected(path) ||
    withheld.includes(path) ||
    (isSensitiveName(basename(path)) && fileAt(root, path) !== undefined);
  const refused = changes.filter(isRefused);
  const allowed = { base: work.base, tree: await withEntries(git, work.tree, reversed(refused)) };
  const paths = changes.filter((change) => !isRefused(change)).map(({ path }) => path);

  return worktree.files.turns.add(async () => {
    for (let tries = 0; tries < MOST_TRIES; tries++) {
      // The files are as they were sent, unless the command ran in the background while its writer went on.
      const isAsSent = tries === 0 && work.base === parcel.tree;
      const merged = await rebase(
        objects,
        allowed,
        isAsSent ? source : await worktree.files.snapshot([...written, ...paths]),
      );
      if ((await worktree.files.land(merged, [])).length === 0) return refused.map(({ path }) => path);
    }
    throw new CadreError(
      'conflict',
      'The files that the command changed kept changing here, so its edits were not kept.',
    );
  });
}

import { readFileSync } from 'node:fs';
import type { Work } from '@cadre/protocol';
import { isPlaceholder } from '../commands/sandbox/placeholder.ts';
import { onDisk } from '../disk/encoding.ts';
import { entryAt, fileAt } from '../disk/entries.ts';
import { isProtected } from '../disk/names.ts';
import { together } from '../disk/together.ts';
import { broughtCompanions, spentCompanions } from '../git/companions.ts';
import { withBroughtMarkers } from '../git/conflicts.ts';
import { differences, filesOf, reversed, withEntries } from '../git/trees.ts';
import { deletedCopies } from './ignored-files.ts';
import { keepCopies } from './left-behind.ts';
import type { Slot } from './record.ts';
import { isRelinked } from './relocation.ts';

/** Of the files that one note is about. */
const MOST_NAMED = 10;

/** What has been done in a worktree. */
export interface Result {
  work: Work;
  files: string[];
  /** Some of the ignored files that commands wrote, which no tree holds. */
  behind: string[];
  /** Name what was done there and is no part of the work. */
  notes: string[];
}

/** What a look at a worktree has found. */
interface Found {
  /** All that has changed, with the conflicts that the writer was handed. */
  work: Work;
  /** By file tools. */
  written: string[];
  /** The ignored files that commands wrote. */
  behind: string[];
  /** The repositories inside it. */
  nested: string[];
  /** The patches of what was left in its stash. */
  stashed: string[];
  /** The commit that is being merged. */
  merges?: string;
}

/** Tells what may land from what may not. */
export async function resultOf(slot: Slot, { work, written, behind, nested, stashed, merges }: Found): Promise<Result> {
  const { git, root } = slot.checkout;
  const { base, tree } = work;
  const [changes, marked, spent] = await together(
    differences(git, work),
    withBroughtMarkers(git, { base, tree }),
    spentCompanions(git, work),
  );
  const theirs = merges ? await filesOf(git, merges) : undefined;
  const refused = changes.filter(
    ({ path, after }) => isProtected(path) && (!theirs || theirs.get(path)?.id !== after?.id),
  );
  const isHollow = (path: string): boolean => isPlaceholder(slot.directory, path);
  const hollow = changes.filter(({ path, after }) => after && isHollow(path));
  const hollowBehind = behind.filter(isHollow);
  const worthKeeping = behind.filter((path) => !hollowBehind.includes(path));
  const left = [...refused, ...hollow, ...changes.filter(({ path }) => isRelinked(slot, path) || spent.includes(path))];
  const conflicts = { ...(await broughtCompanions(git, work)), ...marked.conflicts, ...work.conflicts };
  const changed = new Set(changes.map(({ path }) => path));
  const unseen = await unseenByGit(
    slot,
    written.filter((path) => !changed.has(path)),
  );
  if (unseen.length > 0) slot.update({ mustBeRemade: true });
  const notes = [
    note('Git’s filters leave out all that was changed in these files, so it did not land', unseen),
    note(
      'Only the user changes these settings, so they did not land',
      refused.map(({ path }) => path),
    ),
    note('These are copies of files that the sandbox hides, and lack their content, so they did not land', [
      ...hollow.map(({ path }) => path),
      ...hollowBehind,
    ]),
    note(
      'Git ignores these files that commands wrote, so they did not land',
      worthKeeping,
      await keepCopies(slot, worthKeeping),
    ),
    note('Git ignores these files that commands deleted, so they are still there', deletedCopies(slot, written)),
    note('It left changes in its git stash, so they did not land. These patches hold them for 30 days', stashed),
    note(
      'The files of these repositories landed without their .git',
      nested.filter((path) => !entryAt(root, `${path}/.git`)),
    ),
  ].flat();
  return {
    work: {
      base,
      tree: await withEntries(git, tree, reversed(left)),
      ...(Object.keys(conflicts).length > 0 && { conflicts }),
    },
    files: changes.flatMap((change) => (left.includes(change) ? [] : change.path)),
    behind,
    notes,
  };
}

/** The files that differ from the checkout's, and that git takes for the same. */
async function unseenByGit({ checkout, directory }: Slot, paths: string[]): Promise<string[]> {
  const bytesIn = (top: string, path: string): Buffer | undefined =>
    fileAt(top, path)?.isFile() ? readFileSync(onDisk(top, path)) : undefined;
  const unseen: string[] = [];
  for (const path of paths) {
    const [own, theirs] = [bytesIn(directory, path), bytesIn(checkout.root, path)];
    if (!own || !theirs || own.equals(theirs)) continue;
    const idOf = (input: Buffer): Promise<string> =>
      checkout.git.text(['hash-object', '--stdin', `--path=${path}`], { input });
    if ((await idOf(own)) === (await idOf(theirs))) unseen.push(path);
  }
  return unseen;
}

/** None, unless there are paths. */
function note(what: string, paths: string[], sequel: string[] = []): string[] {
  const named = paths.slice(0, MOST_NAMED).join(', ') + (paths.length > MOST_NAMED ? ' and more' : '');
  return paths.length > 0 ? [[`${what}: ${named}.`, ...sequel].join(' ')] : [];
}

import type { Draft } from '@cadre/store';
import type { Repository } from '@cadre/workspace';

type Measure = Pick<Draft, 'conflicts'> & { base: string; seen: string };

/**
 * Tells a direct writer's changes from everyone else's. `seen` becomes the target as it is now, and `base` the same
 * without the writer's work. Since the last measure, the writer has changed `own`: those paths, or with `all`, whatever differs.
 */
export async function measure(repository: Repository, draft: Draft, own: string[] | 'all'): Promise<Measure> {
  const now = await repository.snapshot(draft.target, draft.touched);
  const { conflicts } = draft;
  const [base, before] = [draft.base ?? now, draft.seen ?? now];
  if (own === 'all' || now === before) return { base, seen: now, conflicts };
  const changed = await repository.changedFiles({ base: before, tree: now });
  if (changed.every((path) => own.includes(path))) return { base, seen: now, conflicts };
  const left = own.length > 0 ? await repository.overlay(before, now, own) : before;
  if (left === base) return { base: now, seen: now, conflicts };

  const others = await repository.rebase({ base: left, tree: now }, base);
  if (!others.conflicts) return { base: others.tree, seen: now, conflicts };
  // Someone has edited the writer's own lines. There the two can no longer be told apart, which rules out undo.
  const entangled = await repository.overlay(others.tree, base, Object.keys(others.conflicts));
  return { base: entangled, seen: now, conflicts: { ...conflicts, ...others.conflicts } };
}

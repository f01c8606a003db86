import { CadreError, type Change, type ChangeAction } from '@cadre/protocol';
import { latestLanded } from './changes.ts';

export type Action = ChangeAction['action'] | 'show';

/** Which work the actions that take a whole request can take. */
const OF_A_REQUEST: Partial<Record<Action, (change: Change) => boolean>> = {
  commit: ({ status, branch }) => status === 'landed' && !branch,
  branch: ({ status }) => ['landed', 'held', 'review'].includes(status),
};

function candidates(all: Change[], action: Action, id: string | undefined): Change[] {
  if (id) return all.filter((change) => change.id.endsWith(id) || change.ref === id || change.requestId === id);
  const lastTouched = all.toSorted((a, b) => b.updatedAt - a.updatedAt).slice(0, 1);
  if (action === 'show') return lastTouched;
  if (action === 'undo') return [latestLanded(all) ?? []].flat();
  if (action in OF_A_REQUEST) return [];
  const justUndone = action === 'discard' ? [] : lastTouched.filter(({ status }) => status === 'undone');
  return [...justUndone, ...all.filter(({ status }) => status === 'held' || status === 'review')];
}

/** A piece of the latest request, or of the one that is named: if it can be, one that is not yet committed. */
function ofRequest(all: Change[], action: Action, id: string | undefined): Change | undefined {
  const fitting = all.filter((change) => OF_A_REQUEST[action]?.(change));
  const own = fitting.filter(({ requestId }) => requestId === (id ?? fitting[0]?.requestId));
  return own.find(({ commit }) => !commit) ?? own[0];
}

/** What the user means by an id, or by none. `all` is latest first. */
export function pickWork(
  all: Change[],
  action: Action,
  id: string | undefined,
): { id: string; wholeRequest?: boolean } {
  const piece = ofRequest(all, action, id);
  if (piece) return { id: piece.id, wholeRequest: true };
  const [only, ...others] = candidates(all, action, id);
  if (only && others.length > 0)
    throw new CadreError('invalid-input', `Say which: ${[only, ...others].map((change) => change.id).join(', ')}.`);
  // A whole id is also found from outside its project.
  const chosen = only?.id ?? id;
  if (!chosen) throw new CadreError('invalid-input', `This project has no work to ${action}.`);
  return { id: chosen };
}

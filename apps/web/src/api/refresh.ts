import type { ResponseOf, Run, StoredEvent } from '@cadre/protocol';
import type { Query } from '@tanstack/react-query';
import { coalesce } from '../lib/coalesce.ts';
import { queryClient, type ReadRoute, reread } from './queries.ts';

const OVERVIEW = 'GET /conversations/:id/overview';
const LIST = 'GET /conversations';
const BRANCHES: ReadRoute[] = ['GET /branches', 'GET /branches/:id'];
const AUTOMATIONS: ReadRoute[] = ['GET /automations', 'GET /automations/:id/runs'];
const HALTS = 'GET /halts';
const PROVIDERS = 'GET /providers';
const CHANGE = 'GET /changes/:id';

const OUTDATES: Record<StoredEvent['type'], ReadRoute[]> = {
  entry: [OVERVIEW],
  mail: [OVERVIEW],
  conversation: [OVERVIEW, LIST, HALTS, 'GET /projects', 'GET /branches', ...AUTOMATIONS],
  request: [OVERVIEW, LIST, 'GET /usage', 'GET /tasks', HALTS, ...BRANCHES, ...AUTOMATIONS],
  run: [OVERVIEW, LIST, 'GET /branches'],
  approval: [OVERVIEW, LIST, 'GET /approvals', ...BRANCHES, ...AUTOMATIONS],
  change: [OVERVIEW, 'GET /changes', CHANGE, ...BRANCHES],
  branch: [...BRANCHES, 'GET /branches/choices', ...AUTOMATIONS],
  'pull-request': BRANCHES,
  contest: [OVERVIEW, 'GET /usage'],
  automation: AUTOMATIONS,
  gate: [OVERVIEW],
  task: [OVERVIEW, 'GET /tasks', HALTS],
  team: [OVERVIEW],
  member: [OVERVIEW],
  note: [OVERVIEW],
  job: [OVERVIEW, 'GET /memories'],
};

function isDiffInProgress({ queryKey, state }: Query, writers: Set<string>): boolean {
  const shown = queryKey[0] === CHANGE ? (state.data as ResponseOf<typeof CHANGE> | undefined) : undefined;
  return Boolean(shown?.change.progress && writers.has(shown.change.conversationId));
}

/** Reading the providers can ask each for its models, so only a run that may have begun or ended a trouble does it. */
function bearsOnProviders({ wait, status }: Run): boolean {
  const known = queryClient.getQueryData<ResponseOf<typeof PROVIDERS>>([PROVIDERS, {}]);
  const isTroubled = Boolean(known?.providers.some(({ lastTrouble }) => lastTrouble));
  return Boolean(wait) || status === 'failed' || (isTroubled && status === 'completed');
}

const outdated = new Set<unknown>();
/** The conversations in which a tool has run. No event tells of what a command writes. */
const mayHaveWritten = new Set<string>();

const rereadOutdated = coalesce(() => {
  const routes = new Set(outdated);
  const writers = new Set(mayHaveWritten);
  outdated.clear();
  mayHaveWritten.clear();
  return reread((query) => routes.has(query.queryKey[0]) || isDiffInProgress(query, writers));
}, 300);

/** However many agents are at work, each route is read at most about three times a second. */
export function refreshAfter(event: StoredEvent): void {
  for (const route of OUTDATES[event.type]) outdated.add(route);
  if (event.type === 'entry' && event.data.kind === 'result') mayHaveWritten.add(event.conversationId);
  if (event.type === 'run' && bearsOnProviders(event.data)) outdated.add(PROVIDERS);
  void rereadOutdated();
}

import type { Agent, Approval, Change, Conversation, Overview, Project, ResponseOf } from '@cadre/protocol';
import { useCallback } from 'react';
import { sentence } from '../lib/format.ts';
import { createPreference, useStore } from '../lib/store.ts';
import { useApi } from './queries.ts';

export const chosenProject = createPreference<string>('project', '');

/** The folder of the project in view: the one chosen, else the one that the server was started in, else the latest. */
export function useCwd(): string | undefined {
  const { projects = [], startedIn } = useApi('GET /projects', {}).data ?? {};
  return useStore(chosenProject) || (projects.find(({ path }) => path === startedIn) ?? projects[0])?.path;
}

/** Whether `useCwd` has its answer. A screen that is shown earlier would assume no project, and be reset when one arrives. */
export function useKnowsProject(): boolean {
  const { isFetched } = useApi('GET /projects', {});
  return useStore(chosenProject) !== '' || isFetched;
}

export function useProject(cwd: string | undefined): Project | undefined {
  return useApi('GET /project', cwd ? { query: { cwd } } : null).data;
}

export function useAgents(cwd: string | undefined): Agent[] | undefined {
  return useApi('GET /agents', { query: { cwd } }).data?.agents;
}

export function useColleagues(cwd: string | undefined): Agent[] {
  const colleagues = useAgents(cwd)?.filter((agent) => agent.enabled && agent.tier !== 'specialist') ?? [];
  return colleagues.sort((a, b) => a.tier.localeCompare(b.tier));
}

/** Gives the name of an agent by its id, or of whoever works in a conversation. */
export function useNames(cwd: string | undefined): (who: string | Conversation) => string {
  const agents = useAgents(cwd);
  return useCallback(
    (who) => {
      if (typeof who !== 'string' && who.kind === 'member') return who.title;
      const id = typeof who === 'string' ? who : who.agentId;
      return agents?.find((agent) => agent.id === id.trim().toLowerCase())?.name ?? sentence(id);
    },
    [agents],
  );
}

export function useOverview({ rootId }: Conversation): Overview | undefined {
  return useApi('GET /conversations/:id/overview', { id: rootId }).data;
}

export interface Waiting {
  approvals: Approval[];
  halts: ResponseOf<'GET /halts'>['halts'];
  held: Change[];
}

/** All that needs the user, in every project. A list that cannot be read is empty, and gives the error. */
export function useWaiting(): { data: Waiting | undefined; error: Error | null } {
  const approvals = useApi('GET /approvals', {});
  const halts = useApi('GET /halts', {});
  const held = useApi('GET /changes', { query: { status: 'held' } });
  const stopped = halts.data?.halts ?? [];
  // Work that a budget has paused goes on when that is raised, so it needs no decision of its own.
  const paused = new Set(stopped.filter(({ raises }) => raises.length > 0).map(({ requestId }) => requestId));
  const data = {
    approvals: approvals.data?.approvals ?? [],
    halts: stopped,
    held: held.data?.changes.filter(({ requestId }) => !paused.has(requestId)) ?? [],
  };
  return {
    data: approvals.isPending || halts.isPending || held.isPending ? undefined : data,
    error: approvals.error ?? halts.error ?? held.error,
  };
}

export function idsOf({ approvals, halts, held }: Waiting): string[] {
  return [...[...approvals, ...held].map(({ id }) => id), ...halts.map(({ requestId }) => requestId)];
}

export function useWaitingCount(): number {
  const { data } = useWaiting();
  return data ? idsOf(data).length : 0;
}

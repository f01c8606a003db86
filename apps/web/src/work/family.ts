import type { Conversation, Overview, Run, StoredEntry, ToolCall } from '@cadre/protocol';

export type Worker = Overview['conversations'][number];

/** A conversation and all below it. */
export function familyOf(overview: Overview, id: string): Worker[] {
  const descend = (worker: Worker): Worker[] => [
    worker,
    ...overview.conversations.filter(({ parentId }) => parentId === worker.id).flatMap(descend),
  ];
  return overview.conversations.filter((worker) => worker.id === id).flatMap(descend);
}

export function latestRun(overview: Overview, id: string): Run | undefined {
  return overview.runs.findLast(({ conversationId }) => conversationId === id);
}

export function isUsersCard({ requests }: Overview, requestId: string | null): boolean {
  return requests.some(({ id, isCard }) => isCard && id === requestId);
}

/** Those below a conversation who are at work for it. The user's own cards only report to their root. */
export function helpersOf(overview: Overview, id: string): Worker[] {
  const [self, ...below] = familyOf(overview, id);
  return below.filter(
    ({ state, requestId }) => state !== 'idle' && (self?.parentId || !isUsersCard(overview, requestId)),
  );
}

/** Whether anything goes on that Stop would end. */
export function isAtWork(overview: Overview, self: Worker): boolean {
  if (helpersOf(overview, self.id).length > 0) return true;
  if (self.parentId || self.state === 'idle') return self.state !== 'idle';
  return (
    latestRun(overview, self.id)?.endedAt === null ||
    overview.requests.some(({ isCard, settled }) => !isCard && !settled)
  );
}

export function isRoot({ id, rootId }: Conversation): boolean {
  return id === rootId;
}

/** The first call of the latest reply that has no result yet. */
export function runningCall(entries: StoredEntry[]): ToolCall | undefined {
  const answered = new Set<string>();
  for (const { entry } of entries.toReversed()) {
    if (entry.kind === 'result') answered.add(entry.callId);
    if (entry.kind === 'reply') return entry.calls.find(({ id }) => !answered.has(id));
  }
  return undefined;
}

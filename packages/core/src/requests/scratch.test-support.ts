import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { BudgetConfig, Conversation } from '@cadre/protocol';
import type { Settings } from '@cadre/settings';
import { Store } from '@cadre/store';
import { onTestFinished } from 'vitest';
import { type Actor, Stopped } from './actor.ts';
import { addConversation, addRequest } from './conversations.ts';
import { type Address, post } from './mail.ts';
import { beginRun } from './runs.ts';
import { Seat } from './seat.ts';

export const NO_LIMITS: BudgetConfig = {
  requestUsd: null,
  dailyUsd: null,
  monthlyUsd: null,
  requestRuns: null,
  requestTokens: null,
};

export interface Scratch extends Address {
  store: Store;
  conversation: Conversation;
  /** Begins the conversation's next run, or takes up the one that is open. */
  begin(budget?: BudgetConfig): Promise<(Actor & { stop(): void }) | undefined>;
}

/** A store that holds one conversation, whose user has just said "Go." */
export async function scratch(): Promise<Scratch> {
  const home = mkdtempSync(join(tmpdir(), 'cadre-core-'));
  const store = await Store.open(home);
  onTestFinished(async () => {
    await store.close();
    rmSync(home, { recursive: true, force: true });
  });
  const { conversation, requestId } = await store.write(async (tx) => {
    const added = await addConversation(
      tx,
      { project: home, checkout: home },
      { kind: 'chat', agentId: 'ada', title: '' },
    );
    const { id } = await addRequest(tx, added, 'Go.');
    await post(tx, { conversationId: added.id, requestId: id }, { source: 'user', text: 'Go.' });
    return { conversation: added, requestId: id };
  });
  return {
    store,
    conversation,
    requestId,
    conversationId: conversation.id,
    async begin(budget = NO_LIMITS) {
      const begun = await store.write((tx) => beginRun(tx, conversation.id, () => budget));
      if (!begun) return undefined;
      const stop = new AbortController();
      const settings = (): Settings => ({ config: { budget } }) as Settings;
      const seat = new Seat(async () => () => {});
      const { id, requestId } = begun.record;
      return {
        id,
        requestId,
        store,
        conversation,
        seat,
        settings,
        signal: stop.signal,
        stop: () => stop.abort(new Stopped()),
      };
    },
  };
}

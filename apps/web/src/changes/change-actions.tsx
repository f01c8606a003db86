import type { Change, ChangeAction } from '@cadre/protocol';
import { type ReactNode, useState } from 'react';
import { toast } from 'sonner';
import { call } from '../api/client.ts';
import { useTask } from '../api/queries.ts';
import { useProject } from '../api/workplace.ts';
import { inScreenWords } from '../lib/wording.ts';
import { Actions, Button } from '../ui/button.tsx';
import { ChangeQuestion, type Topic } from './change-questions.tsx';

type Offer = Topic | 'land';

const LABELS: Record<Offer, string> = {
  land: 'Land',
  retry: 'Retry…',
  commit: 'Commit…',
  branch: 'Make a branch…',
  force: 'Land unchecked…',
  undo: 'Undo…',
  discard: 'Discard…',
};

const WAYS_TO_LAND: Partial<Record<Change['status'], string>> = { held: 'Check and land', alternative: 'Swap in' };

const OFFERS: Partial<Record<Change['status'], Offer[]>> = {
  review: ['land', 'retry', 'branch', 'discard'],
  held: ['land', 'retry', 'branch', 'force', 'discard'],
  landed: ['commit', 'branch', 'undo'],
  undone: ['land', 'retry', 'branch', 'force'],
  alternative: ['land', 'branch', 'discard'],
  discarded: ['branch'],
};

function offersFor({ status, work, branch, commit, merges }: Change, isRepository: boolean): Offer[] {
  const isOnItsBranch = status === 'landed' && branch !== null;
  const unfit: Partial<Record<Offer, boolean>> = {
    commit: !isRepository || !work || isOnItsBranch || commit !== null,
    branch: !isRepository || !work || isOnItsBranch,
    // After the revert of a merge, the branch would take its base's work out.
    undo: !work || (isOnItsBranch && merges !== null),
    // A branch that was applied to the checkout has no writer there.
    retry: merges !== null && branch === null,
  };
  return OFFERS[status]?.filter((offer) => !unfit[offer]) ?? [];
}

/** A failed gate's output is left out, since the change itself shows it. */
export function rethrowInShort(cause: Error): never {
  throw new Error(inScreenWords(cause.message.split('\n\n', 1).join()), { cause });
}

async function give(id: string, body: ChangeAction): Promise<Change> {
  const answer = await call('POST /changes/:id', { id, body }).catch(rethrowInShort);
  toast(answer.outcome);
  return answer.change;
}

export function SwapButton({ change: { id, order } }: { change: Change }): ReactNode {
  const swap = useTask(() => give(id, { action: 'land' }));
  return (
    <Button isBusy={swap.isPending || order === 'land'} onClick={() => swap.mutate()}>
      Swap in
    </Button>
  );
}

export function ChangeActions({ change }: { change: Change }): ReactNode {
  const { id, status, gate, order, updatedAt } = change;
  const offers = offersFor(change, useProject(change.project)?.isRepository !== false);
  const [topic, setTopic] = useState<Topic | null>(null);
  const keptAs = `${topic} ${id}`;
  const { mutate, isPending, variables, data } = useTask((body: ChangeAction) => give(id, body), [keptAs]);
  // Until the page has caught up with an answer, its buttons are those of a state that has passed.
  const isBehind = data !== undefined && data.updatedAt > updatedAt;
  const underWay = order ?? (isPending || isBehind ? variables?.action : undefined);
  if (offers.length === 0) return null;
  return (
    <Actions>
      {offers.map((offer) => (
        <Button
          key={offer}
          look={offer === 'land' ? 'primary' : offer === 'discard' ? 'danger' : 'plain'}
          disabled={Boolean(underWay) && underWay !== offer}
          isBusy={underWay === offer}
          onClick={() => (offer === 'land' ? mutate({ action: 'land' }) : setTopic(offer))}
        >
          {(offer === 'land' && WAYS_TO_LAND[status]) || LABELS[offer]}
        </Button>
      ))}
      {status === 'held' && gate?.redefined && (
        <p className="w-full text-xs text-muted">“Check and land” accepts the checks as this work defines them.</p>
      )}
      {topic && offers.includes(topic) && (
        <ChangeQuestion
          topic={topic}
          change={change}
          isBusy={Boolean(underWay)}
          keptAs={keptAs}
          act={(body) => mutate(body, () => setTopic(null))}
          onClose={() => setTopic(null)}
        />
      )}
    </Actions>
  );
}

import type { Conversation } from '@cadre/protocol';
import { useMutation } from '@tanstack/react-query';
import { ArrowUp, Square } from 'lucide-react';
import { type ReactNode, useEffect, useId, useSyncExternalStore } from 'react';
import { call } from '../api/client.ts';
import { useTask } from '../api/queries.ts';
import { useThread } from '../api/threads.ts';
import { useNames, useOverview } from '../api/workplace.ts';
import { inTurn } from '../lib/in-turn.ts';
import { forgetKept, useKept } from '../lib/kept.ts';
import { useStore } from '../lib/store.ts';
import { CHECKOUT, type Target } from '../target/target.ts';
import { TargetPicker } from '../target/target-picker.tsx';
import { Button, IconButton } from '../ui/button.tsx';
import { isRoot } from '../work/family.ts';
import { AttachButton, Attached } from './attachments.tsx';
import { Controls } from './controls.tsx';
import { draftOf } from './draft.ts';
import { MessageInput } from './message-input.tsx';
import { sendDraft } from './send.ts';
import { describeStop } from './stop.ts';

interface TargetChoiceProps {
  conversation: Conversation;
  target: Target;
  onChange(target: Target): void;
}

/** On its own, so that typing draws nothing else again. */
function TargetChoice({ conversation, ...choice }: TargetChoiceProps): ReactNode {
  const task = useStore(draftOf(conversation.id).text);
  return (
    <div className="border-t px-3 py-2 empty:hidden">
      <TargetPicker cwd={conversation.project} task={task} {...choice} />
    </div>
  );
}

interface ComposerProps {
  conversation: Conversation;
  isPane: boolean;
  onSent(): void;
}

export function Composer({ conversation, isPane, onSent }: ComposerProps): ReactNode {
  const { id, kind, branch, requestId } = conversation;
  const draft = draftOf(id);
  const hasText = useSyncExternalStore(draft.text.subscribe, () => /\S/.test(draft.text.get()));
  const canSend = useStore(draft.attachments).length > 0 || hasText;
  // Unlike the rest of a draft, leave to skip the gate is not kept for a later visit.
  useEffect(() => draft.skipGate.set(false), [draft]);

  const isBlank = useThread(id).entries.length === 0 && kind === 'chat' && !branch && !requestId;
  const [target, setTarget] = useKept(`target ${id}`, CHECKOUT);
  const send = useMutation({
    mutationFn: () => sendDraft(conversation, isBlank ? target : CHECKOUT),
    onSuccess: () => forgetKept(`target ${id}`),
  });

  const overview = useOverview(conversation);
  const nameOf = useNames(conversation.project);
  const stopping = overview && describeStop(overview, conversation, nameOf);
  const stop = useTask(() => inTurn(id, () => call('POST /conversations/:id/interrupt', { id, query: {} })));
  const stoppingId = useId();

  function submit(): void {
    if (!canSend || (isBlank && send.isPending)) return;
    send.mutate();
    onSent();
  }

  return (
    <div className="relative rounded-xl border bg-card shadow-xs focus-within:border-accent/60">
      <Attached draftId={id} />
      <MessageInput
        draftId={id}
        cwd={conversation.project}
        label={`Message ${nameOf(conversation)}`}
        hasCommands={isRoot(conversation)}
        takesFocus={!isPane}
        onSend={submit}
      />
      <div className="flex items-end gap-1.5 p-1.5">
        <div className="flex min-w-0 flex-1 items-center @max-lg:flex-wrap">
          <AttachButton draftId={id} />
          {isRoot(conversation) && !isPane && <Controls conversation={conversation} />}
        </div>
        {stopping !== undefined && (
          <Button
            title="Stop"
            aria-describedby={stopping ? stoppingId : undefined}
            icon={Square}
            className="@max-md:w-8 @max-md:px-0 [&>svg]:size-3 [&>svg]:fill-current"
            isBusy={stop.isPending}
            onClick={() => stop.mutate()}
          >
            <span className="@max-md:sr-only">Stop</span>
          </Button>
        )}
        <IconButton label="Send" look="primary" icon={ArrowUp} disabled={!canSend} onClick={submit} />
      </div>
      {stopping && (
        <p id={stoppingId} className="px-3.5 pb-2 text-right text-xs text-muted">
          {stopping}
        </p>
      )}
      {isBlank && <TargetChoice conversation={conversation} target={target} onChange={setTarget} />}
    </div>
  );
}

import type { Conversation } from '@cadre/protocol';
import { useMutation } from '@tanstack/react-query';
import { ArrowUp, Paperclip, Square, X } from 'lucide-react';
import { type ReactNode, useRef, useState, useSyncExternalStore } from 'react';
import { call } from '../api/client.ts';
import { useAction } from '../api/queries.ts';
import { useStore } from '../lib/store.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { AttachmentPreview, readAttachments } from './attachments.tsx';
import { Controls } from './controls.tsx';
import { type Draft, draftOf } from './draft.ts';
import { MessageInput } from './message-input.tsx';
import { isRoot } from './work.ts';

function Attached({ draft }: { draft: Draft }): ReactNode {
  const attachments = useStore(draft.attachments);
  return (
    <div className="flex flex-wrap gap-2 px-3 pt-3 empty:hidden">
      {attachments.map((attachment, position) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: pasted images all have the same name
        <div key={position} className="flex items-start">
          <AttachmentPreview attachment={attachment} className="h-14" />
          <IconButton
            label={`Remove ${attachment.name}`}
            icon={X}
            onClick={() => draft.attachments.set(attachments.toSpliced(position, 1))}
          />
        </div>
      ))}
    </div>
  );
}

/** Empties the draft at once, so that writing can go on, and puts it back if the message was not stored. */
async function sendDraft(id: string, skipGate: boolean): Promise<void> {
  const draft = draftOf(id);
  const [text, attachments] = [draft.text.get(), draft.attachments.get()];
  const plan = draft.planFirst.get() === 'on';
  draft.text.set('');
  draft.attachments.set([]);
  try {
    await call('POST /conversations/:id/messages', { id, body: { text: text.trimEnd(), attachments, skipGate, plan } });
    if (plan) draft.planFirst.set('off');
  } catch (error) {
    draft.text.set([text, draft.text.get()].filter(Boolean).join('\n'));
    draft.attachments.set([...attachments, ...draft.attachments.get()]);
    throw error;
  }
}

interface ComposerProps {
  conversation: Conversation;
  canStop: boolean;
  isPane: boolean;
  onSent(): void;
}

export function Composer({ conversation, canStop, isPane, onSent }: ComposerProps): ReactNode {
  const { id } = conversation;
  const draft = draftOf(id);
  const hasText = useSyncExternalStore(draft.text.subscribe, () => /\S/.test(draft.text.get()));
  const canSend = useStore(draft.attachments).length > 0 || hasText;
  const [skipGate, setSkipGate] = useState(false);
  const picker = useRef<HTMLInputElement>(null);
  const stop = useAction('POST /conversations/:id/interrupt');
  const send = useMutation({ mutationFn: () => sendDraft(id, skipGate), onSuccess: () => setSkipGate(false) });
  const attach = useMutation({
    mutationFn: (files: File[]) => readAttachments(files, draft.attachments.get()),
    onSuccess: (added) => draft.attachments.set([...draft.attachments.get(), ...added]),
  });

  function submit(): void {
    if (!canSend) return;
    send.mutate();
    onSent();
  }

  return (
    <div className="relative rounded-xl border bg-card shadow-xs focus-within:border-accent/60">
      <Attached draft={draft} />
      <MessageInput conversation={conversation} takesFocus={!isPane} onSend={submit} onFiles={attach.mutate} />
      <div className="flex items-end gap-1.5 p-1.5">
        <div className="flex min-w-0 flex-1 items-center @max-lg:flex-wrap">
          <IconButton label="Attach files" icon={Paperclip} onClick={() => picker.current?.click()} />
          {isRoot(conversation) && !isPane && (
            <Controls conversation={conversation} skipGate={skipGate} onSkipGate={setSkipGate} />
          )}
        </div>
        {canStop && (
          <Button
            title="Stop"
            icon={Square}
            className="@max-md:w-8 @max-md:px-0 [&>svg]:size-3 [&>svg]:fill-current"
            isBusy={stop.isPending}
            onClick={() => stop.mutate({ id, query: {} })}
          >
            <span className="@max-md:sr-only">Stop</span>
          </Button>
        )}
        <IconButton label="Send" look="primary" icon={ArrowUp} disabled={!canSend} onClick={submit} />
      </div>
      <input
        ref={picker}
        type="file"
        multiple
        hidden
        onChange={({ target }) => {
          attach.mutate([...(target.files ?? [])]);
          target.value = '';
        }}
      />
    </div>
  );
}

import type { Conversation, Message } from '@cadre/protocol';
import { GitFork, History } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { flushSync } from 'react-dom';
import { navigate } from 'wouter/use-browser-location';
import { call } from '../api/client.ts';
import { useTask } from '../api/queries.ts';
import { useOverview } from '../api/workplace.ts';
import { plural } from '../lib/format.ts';
import { beginWaiting } from '../navigation/waiting.ts';
import { Actions, Button, IconButton } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Checkbox } from '../ui/form.tsx';
import { isUsersCard } from '../work/family.ts';
import { returnToDraft } from './draft.ts';
import { inputIdOf } from './message-input.tsx';
import { fetchAttachments } from './stored-attachments.tsx';

interface RewindProps {
  conversation: Conversation;
  message: Message;
  seq: number;
  at: number;
}

async function rewind(
  { conversation, message, seq }: RewindProps,
  how: { fork: boolean; undo: boolean },
  close: () => void,
): Promise<void> {
  const isAwaited = beginWaiting();
  const attachments = await fetchAttachments(conversation.id, seq, message.attachments ?? []);
  const { id, text } = await call('POST /conversations/:id/rewind', { id: conversation.id, body: { seq, ...how } });
  returnToDraft(id, { text, attachments });
  if (!isAwaited()) return close();
  // While it is open, the dialog keeps the focus.
  flushSync(close);
  if (how.fork) navigate(`/c/${id}`);
  else document.getElementById(inputIdOf(id))?.focus();
}

function RewindDialog({ onClose, ...point }: RewindProps & { onClose(): void }): ReactNode {
  const [undo, setUndo] = useState(false);
  const overview = useOverview(point.conversation);
  const landed = (overview?.changes ?? []).filter(
    ({ status, updatedAt, requestId }) =>
      status === 'landed' && updatedAt >= point.at && !(overview && isUsersCard(overview, requestId)),
  );
  const files = [...new Set(landed.flatMap((change) => change.files))];
  const { mutate, isPending, variables: isFork } = useTask((fork: boolean) => rewind(point, { fork, undo }, onClose));
  const choose = (fork: boolean) => (): void => {
    if (!isPending) mutate(fork);
  };
  return (
    <Dialog title="Go back to before this message?" onClose={onClose}>
      <p className="line-clamp-3 rounded-lg bg-wash px-3 py-1.5 wrap-break-word">
        {point.message.text || 'Files only'}
      </p>
      <p className="text-muted">
        A fork goes on from there in a copy, and leaves this conversation as it is. Rewinding removes the message and
        all that followed, for good. Either way it returns to the composer.
      </p>
      {landed.length > 0 && (
        <div>
          <Checkbox checked={undo} onChange={(event) => setUndo(event.target.checked)}>
            Also undo the {plural(landed.length, 'change')} that landed since
          </Checkbox>
          <p className="line-clamp-2 pl-6 text-xs wrap-anywhere text-muted">{files.join(', ')}</p>
        </div>
      )}
      <Actions>
        <Button icon={GitFork} isBusy={isPending && isFork} onClick={choose(true)}>
          Fork
        </Button>
        <Button look="danger" icon={History} isBusy={isPending && !isFork} onClick={choose(false)}>
          Rewind
        </Button>
      </Actions>
    </Dialog>
  );
}

export function RewindButton(point: RewindProps): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <IconButton
        label="Rewind or fork here"
        icon={History}
        className="group-hover:opacity-100 focus:opacity-100 pointer-fine:opacity-0"
        onClick={() => setOpen(true)}
      />
      {isOpen && <RewindDialog {...point} onClose={() => setOpen(false)} />}
    </>
  );
}

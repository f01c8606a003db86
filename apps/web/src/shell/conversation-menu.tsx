import type { Conversation } from '@cadre/protocol';
import { Ellipsis, Pencil, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { navigate } from 'wouter/use-browser-location';
import { call } from '../api/client.ts';
import { useAction, useTask } from '../api/queries.ts';
import { takeDraft } from '../chat/draft.ts';
import { Button, IconButton } from '../ui/button.tsx';
import { Confirm, Dialog } from '../ui/dialog.tsx';
import { Form, Input } from '../ui/form.tsx';
import { Menu, MenuItem } from '../ui/menu.tsx';

function RenameDialog({ conversation, onClose }: { conversation: Conversation; onClose(): void }): ReactNode {
  const { id, title } = conversation;
  const rename = useAction('PATCH /conversations/:id');
  return (
    <Dialog title="Rename this conversation" onClose={onClose}>
      <Form onSubmit={(text) => rename.mutate({ id, body: { title: text('title') } }, onClose)}>
        <Input label="Title" name="title" required pattern=".*\S.*" maxLength={200} defaultValue={title} />
        <Button type="submit" look="primary" isBusy={rename.isPending}>
          Rename
        </Button>
      </Form>
    </Dialog>
  );
}

async function deleteConversation({ id, kind }: Conversation): Promise<void> {
  await call('DELETE /conversations/:id', { id });
  if (kind === 'home') return;
  takeDraft(id);
  if (location.pathname.startsWith(`/c/${id}`)) navigate('/', { replace: true });
}

export function ConversationMenu({ conversation }: { conversation: Conversation }): ReactNode {
  const [asking, setAsking] = useState<'rename' | 'delete'>();
  const remove = useTask(() => deleteConversation(conversation));
  const close = (): void => setAsking(undefined);
  const isHome = conversation.kind === 'home';
  return (
    <>
      <Menu trigger={<IconButton label="This conversation" icon={Ellipsis} isBusy={remove.isPending} />}>
        {!isHome && (
          <MenuItem onSelect={() => setAsking('rename')}>
            <Pencil /> Rename…
          </MenuItem>
        )}
        <MenuItem onSelect={() => setAsking('delete')}>
          <Trash2 /> {isHome ? 'Delete its messages…' : 'Delete…'}
        </MenuItem>
      </Menu>
      {asking === 'rename' && <RenameDialog conversation={conversation} onClose={close} />}
      {asking === 'delete' && (
        <Confirm
          title={isHome ? 'Delete every message in this thread?' : 'Delete this conversation?'}
          verb="Delete"
          onConfirm={() => remove.mutate()}
          onClose={close}
        >
          Whatever it is doing stops. All that was said in it goes for good, and so does what was remembered from it.
          Its landed and held work stays{conversation.branch && ', as does its branch'}.
        </Confirm>
      )}
    </>
  );
}

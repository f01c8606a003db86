import { MessageSquareText } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { plural } from '../lib/format.ts';
import { Button } from '../ui/button.tsx';
import { Confirm } from '../ui/dialog.tsx';
import { Disclosure } from '../ui/disclosure.tsx';
import { type Comments, keyOf, type Recipient, useComments, useSending } from './comments.ts';
import { nameOfLine, WrittenComment } from './line-comment.tsx';

interface CommentListProps {
  comments: Comments;
  aside?: ReactNode;
  children?: ReactNode;
}

/** All of them, also those whose line has since left the diff. */
export function CommentList({ comments, aside, children }: CommentListProps): ReactNode {
  const summary = (
    <>
      <MessageSquareText className="text-accent" />
      <span className="truncate font-medium">{plural(comments.written.length, 'comment')} to send</span>
    </>
  );
  return (
    <Disclosure summary={summary} aside={aside}>
      <div className="max-h-[35dvh] divide-y overflow-y-auto pl-5.5">
        {comments.written.map((comment) => (
          <WrittenComment key={keyOf(comment)} comment={comment} onRemove={() => comments.remove(comment)}>
            <p className="truncate text-xs text-muted">
              {comment.path}, {nameOfLine(comment)}: <code>{comment.quote}</code>
            </p>
          </WrittenComment>
        ))}
      </div>
      {children}
    </Disclosure>
  );
}

interface CommentsBarProps {
  subject: string;
  recipient: Recipient;
  /** Who works in that conversation. */
  writer: string;
}

/** Stays in view below a diff while there are comments to send. */
export function CommentsBar({ subject, recipient, writer }: CommentsBarProps): ReactNode {
  const comments = useComments(subject);
  const { send, isSending } = useSending(comments, recipient);
  const [isDiscarding, setDiscarding] = useState(false);
  if (comments.written.length === 0) return null;
  const sendButton = (
    <Button look="primary" className="max-w-40" isBusy={isSending} onClick={send}>
      <span className="truncate">Send to {writer}</span>
    </Button>
  );
  return (
    <section aria-label="Your comments" className="floating sticky bottom-3 z-10 mx-auto max-w-2xl py-2 pr-2 pl-3">
      <CommentList comments={comments} aside={sendButton}>
        <div className="flex items-end gap-2 pt-2">
          <textarea
            rows={1}
            aria-label="A word on the whole"
            placeholder="A word on the whole"
            className="control field-sizing-content max-h-32 resize-none py-1.5 pointer-coarse:text-[1rem]"
            value={comments.note}
            onChange={({ target }) => comments.setNote(target.value)}
          />
          <Button look="quiet" onClick={() => setDiscarding(true)}>
            Delete all…
          </Button>
        </div>
      </CommentList>
      {isDiscarding && (
        <Confirm
          title="Delete your comments?"
          verb="Delete all"
          onClose={() => setDiscarding(false)}
          onConfirm={comments.clear}
        >
          They have not been sent. The work stays as it is.
        </Confirm>
      )}
    </section>
  );
}

import type { LineComment } from '@cadre/protocol';
import { Pencil, Trash2 } from 'lucide-react';
import type { KeyboardEvent, ReactNode } from 'react';
import { Actions, Button, IconButton } from '../ui/button.tsx';
import type { Comments } from './comments.ts';

interface CommentProps {
  comment: LineComment;
  comments: Comments;
}

export function nameOfLine({ line, isRemoved }: Pick<LineComment, 'line' | 'isRemoved'>): string {
  return `${isRemoved ? 'removed line' : 'line'} ${line}`;
}

/** Every key that is typed is kept at once. */
export function CommentEditor({ comment, comments, onDone }: CommentProps & { onDone(): void }): ReactNode {
  function finish(): void {
    if (!comment.text.trim()) comments.remove(comment);
    onDone();
  }
  function onKeyDown({ key, metaKey, ctrlKey, nativeEvent }: KeyboardEvent): void {
    if (!nativeEvent.isComposing && (key === 'Escape' || (key === 'Enter' && (metaKey || ctrlKey)))) finish();
  }
  return (
    <div className="space-y-2">
      <textarea
        aria-label={`Your comment on ${nameOfLine(comment)}`}
        placeholder="What should change here?"
        // biome-ignore lint/a11y/noAutofocus: the user has just asked to write here
        autoFocus
        maxLength={100_000}
        className="control block field-sizing-content min-h-16 pointer-coarse:text-[1rem]"
        value={comment.text}
        onFocus={({ target }) => target.setSelectionRange(comment.text.length, comment.text.length)}
        onChange={({ target }) => comments.write({ ...comment, text: target.value })}
        onKeyDown={onKeyDown}
      />
      <Actions>
        <Button onClick={finish}>Done</Button>
        <span className="text-xs text-muted">Nothing is sent until you send all your comments.</span>
      </Actions>
    </div>
  );
}

interface WrittenProps {
  comment: LineComment;
  onEdit?(): void;
  onRemove(): void;
  /** Stands above its text. */
  children?: ReactNode;
}

export function WrittenComment({ comment, onEdit, onRemove, children }: WrittenProps): ReactNode {
  return (
    <div className="flex items-start">
      <div className="min-w-0 flex-1 py-1.5">
        {children}
        <p className="wrap-anywhere whitespace-pre-wrap">{comment.text}</p>
      </div>
      {onEdit && <IconButton label={`Edit the comment on ${nameOfLine(comment)}`} icon={Pencil} onClick={onEdit} />}
      <IconButton label={`Remove the comment on ${nameOfLine(comment)}`} icon={Trash2} onClick={onRemove} />
    </div>
  );
}

import type { LineComment } from '@cadre/protocol';
import { toast } from 'sonner';
import { navigate } from 'wouter/use-browser-location';
import { call, isNotFound } from '../api/client.ts';
import { useTask } from '../api/queries.ts';
import { useColleagues } from '../api/workplace.ts';
import { readKept, useKept } from '../lib/kept.ts';

export type Spot = Omit<LineComment, 'text'>;

const MOST = 200;
const NONE: LineComment[] = [];

/** With the line's own text, so that a comment does not stay on a number that has become another line. */
export function keyOf({ path, line, isRemoved, quote }: Spot): string {
  return `${isRemoved ? '-' : '+'}${line} ${path}\n${quote}`;
}

/** What the user has written on a diff and not yet sent. */
export interface Comments {
  /** Those that are still empty too. */
  all: LineComment[];
  written: LineComment[];
  /** On the work as a whole. */
  note: string;
  write(comment: LineComment): void;
  remove(spot: Spot): void;
  setNote(note: string): void;
  /** Spares what has been written or edited since. */
  clear(): void;
}

/** `subject` is the id of a change or a branch. */
export function useComments(subject: string): Comments {
  const keys = { all: `comments ${subject}`, note: `note ${subject}` };
  const [all, keep] = useKept(keys.all, NONE);
  const [note, setNote] = useKept(keys.note, '');
  return {
    all,
    written: all.filter(({ text }) => text.trim()),
    note,
    setNote,
    write(comment) {
      const at = all.findIndex((other) => keyOf(other) === keyOf(comment));
      if (at >= 0) keep(all.with(at, comment));
      else if (all.length < MOST) keep([...all, comment]);
      else toast.error(`A message holds at most ${MOST} comments. Send these first.`);
    },
    remove: (spot) => keep(all.filter((other) => keyOf(other) !== keyOf(spot))),
    clear() {
      const isNew = (comment: LineComment): boolean =>
        !all.some((old) => keyOf(old) === keyOf(comment) && old.text === comment.text);
      const later = readKept(keys.all, NONE).filter(isNew);
      keep(later.length > 0 ? later : NONE);
      if (readKept(keys.note, '') === note) setNote('');
    },
  };
}

export interface Recipient {
  conversationId: string;
  project: string;
  branch?: string | null;
}

/** Sends them as one message, to a new conversation if the writer's has been deleted. They are kept until it is stored. */
export function useSending(comments: Comments, recipient: Recipient): { send(): void; isSending: boolean } {
  const { conversationId, project: cwd, branch } = recipient;
  const [colleague] = useColleagues(cwd);
  const { mutate, isPending } = useTask(async () => {
    const body = { text: comments.note.trim(), comments: comments.written };
    let id = conversationId;
    await call('POST /conversations/:id/messages', { id, body }).catch(async (error: Error) => {
      if (!isNotFound(error) || !colleague) throw error;
      ({ id } = await call('POST /conversations', {
        body: { agentId: colleague.id, cwd, branch: branch ?? undefined },
      }));
      await call('POST /conversations/:id/messages', { id, body });
    });
    comments.clear();
    toast('Your comments are sent.', { action: { label: 'Open', onClick: () => navigate(`/c/${id}`) } });
  });
  return { send: () => mutate(), isSending: isPending };
}

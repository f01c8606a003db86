import { plain, visible } from './text/visible.ts';
import type { Feedback, Remark } from './types.ts';

const MAX_HUNK_LINES = 12;

/** Anything that anyone wrote on a pull request or an issue, as they wrote it. */
export interface Note extends Omit<Remark, 'author'> {
  /** Only a person has a name here. */
  author: string | undefined;
  at: number;
  /** Of a review. */
  verdict?: 'approved' | 'changes-requested' | 'dismissed';
  /** A review that speaks through its comments on lines. */
  hasLineComments?: boolean;
  /** In GitHub's GraphQL: its own id, and that of the comment which begins its thread. */
  node?: string;
  thread?: string;
}

/** What writers' notes ask for, and their verdict. */
export function feedbackIn(notes: Note[]): Feedback {
  const inOrder = notes.toSorted((one, other) => one.at - other.at);
  const verdicts = new Map(inOrder.flatMap(({ author, verdict }) => (verdict ? [[author, verdict]] : [])));
  const remarks = inOrder.flatMap((note): Remark[] => {
    const { id, author, path, line, hunk } = note;
    const isSettled = note.verdict && (note.verdict !== 'changes-requested' || verdicts.get(author) === 'approved');
    const text = isSettled ? '' : wordsOf(note);
    if (!author || !text) return [];
    const place = path && {
      path: plain(path),
      line,
      hunk: plain(hunk ?? '')
        .split('\n')
        .slice(-MAX_HUNK_LINES)
        .join('\n'),
    };
    return [{ id, author, text, ...place }];
  });
  const given = new Set(verdicts.values());
  return { remarks, review: (['changes-requested', 'approved'] as const).find((one) => given.has(one)) ?? 'none' };
}

function wordsOf({ text, verdict, hasLineComments }: Note): string {
  return visible(text) || (verdict && !hasLineComments ? 'Changes are requested, with no word on which.' : '');
}

import type { Cadre } from '@cadre/core';
import { type BranchSummary, CadreError, codeOf, type LineComment } from '@cadre/protocol';

const ON_A_LINE = /^([^\s:]+):(-?)(\d+):?\s+(\S.*)$/s;

/** The lines that a diff shows of a file, by their number; a removed one's is negative. */
function linesOf(diff: string, path: string): Map<number, string> {
  const isOfPath = (part: string): boolean => part.split('\n', 1)[0]?.endsWith(` b/${path}`) ?? false;
  const lines = new Map<number, string>();
  const [, ...hunks] = (diff.split(/^diff --git /m).find(isOfPath) ?? '').split(/^@@ /m);
  for (const hunk of hunks) {
    const [header = '', ...rows] = hunk.split('\n');
    let [before = 0, after = 0] = (/^-(\d+)\S* \+(\d+)/.exec(header) ?? []).slice(1).map(Number);
    for (const row of rows) {
      if (row.startsWith('-')) lines.set(-before++, row.slice(1));
      if (row.startsWith('+') || row.startsWith(' ')) lines.set(after++, row.slice(1));
      if (row.startsWith(' ')) before += 1;
    }
  }
  return lines;
}

function lineComment(remark: string, diff: string): LineComment[] {
  const [, path, minus, number, text] = ON_A_LINE.exec(remark) ?? [];
  if (!path || !text) return [];
  const quote = linesOf(diff, path).get(Number(`${minus}${number}`));
  if (quote === undefined)
    throw new CadreError(
      'invalid-input',
      `The branch’s diff does not show ${path}:${minus}${number}, so nothing was sent.`,
    );
  return [{ path, line: Number(number), isRemoved: minus === '-', quote, text }];
}

/** Sends remarks to a branch's writer as one message. One that begins with `PATH:LINE` is on that line. Gives the request. */
export async function sendComments(
  cadre: Cadre,
  { id, conversationId, project, name }: BranchSummary,
  remarks: string[],
  approveAll?: boolean,
): Promise<string> {
  const { diff } = await cadre.branches.show(id);
  const comments = remarks.flatMap((remark) => lineComment(remark, diff));
  const general = remarks.filter((remark) => !ON_A_LINE.test(remark)).join('\n\n');
  if (comments.length === 0 && !general.trim())
    throw new CadreError('invalid-input', 'Say what to tell its writer: -m "PATH:LINE TEXT", or -m TEXT.');
  const text = general && `On the whole branch: ${general}`;
  const { conversations } = cadre;
  const message = { text, comments, approveAll };
  const requestId = await conversations.send(conversationId, message).catch(async (error) => {
    if (codeOf(error) !== 'not-found') throw error;
    // A branch outlives its conversation.
    return conversations.send((await conversations.create({ cwd: project, branch: name })).id, message);
  });
  return requestId as string;
}

import type { Branch, Change, PullRequestText } from '@cadre/protocol';
import type { Records } from '@cadre/store';
import type { Survey } from '@cadre/workspace';
import { clip } from '../base/text.ts';

const MOST_ASKED = 5;
const ENTRIES_READ = 2000;

function quoted(text: string): string {
  return clip(text.trim(), 2000).replace(/^/gm, '> ');
}

function checked(changes: Change[]): string[] {
  const landed = changes.filter(({ status }) => status === 'landed');
  const names = new Set(
    landed.flatMap(({ gate }) => gate?.checks ?? []).flatMap(({ name, status }) => (status === 'passed' ? name : [])),
  );
  const unchecked = landed.filter(({ gate }) => !gate).length;
  return [
    ...(names.size > 0
      ? [`Each commit that Cadre checked has passed ${[...names].map((name) => `\`${name}\``).join(', ')}.`]
      : []),
    ...(unchecked > 0 ? [`No checks ran on ${unchecked} of its ${landed.length} commits.`] : []),
    ...(landed.length === 0 ? ['Cadre made none of these commits, and has not checked them.'] : []),
    ...landed.flatMap(({ notes }) => notes),
    ...changes.flatMap(({ status, title }) => (status === 'held' ? `Not included, because it is held: ${title}` : [])),
  ];
}

/** What was asked, done and checked. A text that was given stands in for the first two; the last is always Cadre's own word. */
export async function describePullRequest(
  records: Records,
  { name, project, conversationId, issue }: Branch,
  commits: Survey['commits'],
  given: PullRequestText,
): Promise<{ title: string; body: string }> {
  const { title } = await records.conversations.get(conversationId);
  const entries = await records.journal.entries(conversationId, ENTRIES_READ);
  const asked = entries.flatMap(({ entry }) =>
    entry.kind === 'message' && entry.source === 'user' ? quoted(entry.text) : [],
  );
  const report = (await records.runs.last({ conversationId, status: 'completed' }))?.text ?? '';
  const story = [
    '## Asked',
    ...(issue ? [`Resolve ${title}`] : []),
    ...asked.slice(0, MOST_ASKED),
    '## Done',
    clip(report, 6000) || commits.map(({ subject }) => `- ${subject}`).join('\n'),
  ];
  const sections = [
    // First, where no code fence that a model has left open can swallow it.
    issue ? `Closes #${issue}` : '',
    ...(given.body?.trim() ? [given.body.trim()] : story),
    '## Checked',
    checked(await records.changes.all({ project, branch: name }))
      .map((line) => `- ${line}`)
      .join('\n'),
  ];
  const subject = commits.length === 1 && !issue ? commits[0]?.subject : title.replace(/^#\d+ /, '');
  return { title: given.title || subject || name, body: sections.filter(Boolean).join('\n\n') };
}

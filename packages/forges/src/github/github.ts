import * as z from 'zod';
import { Client } from '../client.ts';
import { unless } from '../errors.ts';
import { pathOf } from '../http/api.ts';
import type { Purpose } from '../http/failures.ts';
import { type Act, isSameLabel, Label, ListedIssue, Time } from '../labels.ts';
import { Memo } from '../memo.ts';
import type { Note } from '../notes.ts';
import { Comment, noteOf, Person, PullAnswer, Text } from '../shapes.ts';
import type { Check, Pull } from '../types.ts';
import { Checks } from './checks.ts';
import { PAGING } from './paging.ts';
import { editsOfIssue, lastEditors, resolvedThreads } from './standing.ts';

/** GraphQL has no ETags, so it is asked again only when the notes change, or after this long. */
const STANDING_LIFETIME_MS = 60 * 60_000;
const VERDICTS: Record<string, Note['verdict']> = {
  APPROVED: 'approved',
  CHANGES_REQUESTED: 'changes-requested',
  DISMISSED: 'dismissed',
};

const Ref = z.object({ object: z.object({ sha: z.string() }) });
const Permission = z.object({ permission: z.string() });
const Review = z.object({
  id: z.number(),
  node_id: z.string(),
  user: Person,
  body: Text,
  state: z.string(),
  submitted_at: Text,
});
const LineComment = Comment.extend({
  path: z.string(),
  diff_hunk: Text,
  line: z.number().nullish(),
  original_line: z.number().nullish(),
  pull_request_review_id: z.number().nullable(),
  in_reply_to_id: z.number().nullish(),
});
const IssueEvent = z.object({ event: z.string(), actor: Person, label: Label.nullish(), created_at: Time });

/** github.com, NAME.ghe.com and Enterprise Server. */
export class GitHub extends Client {
  readonly #checks = new Checks(this.api);
  readonly #standing = new Memo<Note[]>(STANDING_LIFETIME_MS);
  readonly #edits = new Memo<Act[]>(STANDING_LIFETIME_MS);

  checks(commit: string): Promise<Check[]> {
    return this.#checks.on(commit);
  }

  logOf(check: Check): Promise<string> {
    return this.#checks.logOf(check);
  }

  protected async readHead(branch: string, purpose: Purpose): Promise<string> {
    return (await this.api.get(`/git/ref/heads/${pathOf(branch)}`, Ref, purpose)).object.sha;
  }

  protected listOpenPulls(branch: string | undefined, purpose: Purpose): Promise<Pull[]> {
    const filter = branch ? `&head=${encodeURIComponent(`${this.api.owner}:${branch}`)}` : '';
    return this.api.list(`/pulls?state=open${filter}`, z.array(PullAnswer), purpose, PAGING);
  }

  protected listComments(number: number, purpose: Purpose): Promise<z.output<typeof Comment>[]> {
    return this.api.list(`/issues/${number}/comments`, z.array(Comment), purpose, PAGING);
  }

  protected async listReviews(number: number, purpose: Purpose): Promise<Note[]> {
    const all = await this.api.list(`/pulls/${number}/reviews`, z.array(Review), purpose, PAGING);
    const reviews = all.filter(({ state }) => state !== 'PENDING');
    // Every comment on a line belongs to a review.
    const comments =
      reviews.length > 0 ? await this.api.list(`/pulls/${number}/comments`, z.array(LineComment), purpose, PAGING) : [];
    return reviews.flatMap(({ id, node_id, user, body, state, submitted_at }): Note[] => {
      const at = Date.parse(submitted_at);
      const onLines = comments
        .filter((comment) => comment.pull_request_review_id === id)
        .map((one) => ({
          ...noteOf('line', one),
          at,
          path: one.path,
          line: one.line ?? one.original_line ?? undefined,
          hunk: one.diff_hunk,
          thread: comments.find((first) => first.id === one.in_reply_to_id)?.node_id ?? one.node_id,
        }));
      const review = { id: `review:${id}`, node: node_id, author: user, text: body, at, verdict: VERDICTS[state] };
      return [{ ...review, hasLineComments: onLines.length > 0 }, ...onLines];
    });
  }

  protected async hasWriteAccess(login: string, purpose: Purpose): Promise<boolean> {
    const path = `/collaborators/${encodeURIComponent(login)}/permission`;
    const answer = await this.api.get(path, Permission, purpose).catch(unless(404));
    return answer?.permission === 'admin' || answer?.permission === 'write';
  }

  protected listOpenIssues(label: string, purpose: Purpose): Promise<ListedIssue[]> {
    return this.api.list(
      `/issues?state=open&labels=${encodeURIComponent(label)}`,
      z.array(ListedIssue),
      purpose,
      PAGING,
    );
  }

  protected listLabellings(number: number, label: string, purpose: Purpose): Promise<Act[]> {
    return this.#events(number, (one) => one.event === 'labeled' && isSameLabel(one.label?.name, label), purpose);
  }

  protected async listEdits({ number, updated_at }: ListedIssue, purpose: Purpose): Promise<Act[]> {
    const ofText = await this.#edits.get(`${number}:${updated_at}`, () => editsOfIssue(this.api, number, purpose));
    return [...ofText, ...(await this.#events(number, ({ event }) => event === 'renamed', purpose))];
  }

  protected override stillStanding(number: number, notes: Note[]): Promise<Note[]> {
    return this.#standing.get(JSON.stringify([number, notes]), async () => {
      const resolved = new Set(notes.some(({ thread }) => thread) ? await resolvedThreads(this.api, number) : []);
      const open = notes.filter(({ thread = '' }) => !resolved.has(thread));
      const editors = await lastEditors(
        this.api,
        open.flatMap(({ node, text }) => (node && text ? node : [])),
      );
      const tampered = new Set<string | undefined>();
      for (const [node, editor] of editors) if (!(await this.isWriter(editor))) tampered.add(node);
      return open.map((note) => (tampered.has(note.node) ? { ...note, text: '' } : note));
    });
  }

  async #events(
    number: number,
    isWanted: (event: z.output<typeof IssueEvent>) => boolean,
    purpose: Purpose,
  ): Promise<Act[]> {
    const events = await this.api.list(`/issues/${number}/events`, z.array(IssueEvent), purpose, PAGING);
    return events.filter(isWanted).map(({ actor, created_at }) => ({ by: actor, at: created_at }));
  }
}

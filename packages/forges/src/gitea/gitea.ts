import * as z from 'zod';
import { Client } from '../client.ts';
import { unless } from '../errors.ts';
import { type Paging, pathOf } from '../http/api.ts';
import type { Purpose } from '../http/failures.ts';
import { type Act, isSameLabel, Label, ListedIssue, Time } from '../labels.ts';
import type { Note } from '../notes.ts';
import { Comment, checkOf, noteOf, Person, PullAnswer, Status, Text } from '../shapes.ts';
import { usefulEndOf } from '../text/log.ts';
import type { Check, NewPull, Pull } from '../types.ts';
import { canWrite } from './access.ts';

/** A server may cut pages to any size. */
const PAGING: Paging = { query: 'limit=50', fullAt: 1 };
const VERDICTS: Record<string, Note['verdict']> = { APPROVED: 'approved', REQUEST_CHANGES: 'changes-requested' };

const Branch = z.object({ commit: z.object({ id: z.string() }) });
const Statuses = z
  .object({ statuses: z.array(Status.extend({ status: z.string() })).nullish() })
  .transform(({ statuses }) => statuses ?? []);
const Review = z.object({
  id: z.number(),
  user: Person,
  body: Text,
  state: z.string(),
  dismissed: z.boolean(),
  comments_count: z.number(),
  submitted_at: z.string(),
});
const LineComment = Comment.extend({
  path: z.string(),
  diff_hunk: Text,
  position: z.number(),
  original_position: z.number(),
  resolver: z.unknown().optional(),
});
const Timeline = z
  .array(z.object({ type: z.string(), body: Text, user: Person, label: Label.nullish(), created_at: Time }))
  .nullable()
  .transform((events) => events ?? []);
const Linked = z.array(z.object({ id: z.number(), html_url: z.string() }));

/** Gitea and Forgejo. */
export class Gitea extends Client {
  async checks(commit: string): Promise<Check[]> {
    const purpose: Purpose = { to: 'read the checks', area: 'Commit statuses' };
    const statuses = await this.api.list(`/commits/${pathOf(commit)}/status`, Statuses, purpose, PAGING);
    return statuses.map((status) => checkOf(status, status.status, commit, this.api.siteUrl));
  }

  /** A job's link has the numbers that people see, and the API wants others. */
  async logOf({ id, url }: Check): Promise<string> {
    const [, run, job] = /^(.*\/actions\/runs\/\d+)(\/jobs\/\d+)$/.exec(url ?? '') ?? [];
    if (!run) return '';
    const purpose: Purpose = { to: 'read a log', area: 'Actions' };
    const read = async (): Promise<string> => {
      const Runs = z.object({ workflow_runs: Linked.nullable().catch([]) });
      const { workflow_runs } = await this.api.get(`/actions/runs?head_sha=${id.split(':')[1]}`, Runs, purpose);
      const found = workflow_runs?.find(({ html_url }) => html_url === run);
      if (!found) return '';
      const { jobs } = await this.api.get(
        `/actions/runs/${found.id}/jobs`,
        z.object({ jobs: Linked.catch([]) }),
        purpose,
      );
      const failed = jobs.find(({ html_url }) => html_url === run + job);
      return failed ? this.api.download(`/actions/jobs/${failed.id}/logs`, purpose) : '';
    };
    return usefulEndOf((await read().catch(unless(403, 404))) ?? '');
  }

  protected override requestFor({ draft, title, ...pull }: NewPull): object {
    return { ...pull, title: draft ? `WIP: ${title}` : title };
  }

  protected async readHead(branch: string, purpose: Purpose): Promise<string> {
    return (await this.api.get(`/branches/${pathOf(branch)}`, Branch, purpose)).commit.id;
  }

  protected listOpenPulls(_branch: string | undefined, purpose: Purpose): Promise<Pull[]> {
    return this.api.list('/pulls?state=open', z.array(PullAnswer), purpose, PAGING);
  }

  protected listComments(number: number, purpose: Purpose): Promise<z.output<typeof Comment>[]> {
    return this.api.get(`/issues/${number}/comments`, z.array(Comment), purpose);
  }

  protected async listReviews(number: number, purpose: Purpose): Promise<Note[]> {
    const notes: Note[] = [];
    for (const review of await this.api.list(`/pulls/${number}/reviews`, z.array(Review), purpose, PAGING)) {
      const { id, user, body, state, dismissed, comments_count, submitted_at } = review;
      if (state === 'PENDING' || state === 'REQUEST_REVIEW') continue;
      const [verdict, hasLineComments] = [dismissed ? 'dismissed' : VERDICTS[state], comments_count > 0] as const;
      notes.push({
        id: `review:${id}`,
        author: user,
        text: body,
        at: Date.parse(submitted_at),
        verdict,
        hasLineComments,
      });
      if (hasLineComments)
        notes.push(...(await this.#openLineComments(`/pulls/${number}/reviews/${id}/comments`, purpose)));
    }
    return notes;
  }

  protected hasWriteAccess(login: string, purpose: Purpose): Promise<boolean> {
    return canWrite(this.api, login, purpose);
  }

  protected listOpenIssues(label: string, purpose: Purpose): Promise<ListedIssue[]> {
    const path = `/issues?state=open&type=issues&labels=${encodeURIComponent(label)}`;
    return this.api.list(path, z.array(ListedIssue), purpose, PAGING);
  }

  /** Asked for no page, it gives all. A label that was taken away has an empty body. */
  protected async listLabellings(number: number, label: string, purpose: Purpose): Promise<Act[]> {
    return (await this.api.get(`/issues/${number}/timeline`, Timeline, purpose))
      .filter((event) => event.type === 'label' && event.body === '1' && isSameLabel(event.label?.name, label))
      .map(({ user, created_at }) => ({ by: user, at: created_at }));
  }

  /** An edit of the text leaves no trace but this time, which anything later overwrites. */
  protected async listEdits({ updated_at }: ListedIssue): Promise<Act[]> {
    return [{ by: undefined, at: updated_at }];
  }

  /** A thread is a review's comments on one line, and only its first is marked as resolved. */
  async #openLineComments(path: string, purpose: Purpose): Promise<Note[]> {
    const comments = await this.api.get(path, z.array(LineComment), purpose);
    const threadOf = (one: z.output<typeof LineComment>): string =>
      `${one.position}:${one.original_position}:${one.path}`;
    const resolved = new Set(comments.filter(({ resolver }) => resolver).map(threadOf));
    return comments
      .filter((comment) => !resolved.has(threadOf(comment)))
      .map((one) => ({
        ...noteOf('line', one),
        path: one.path,
        line: one.position || one.original_position,
        hunk: one.diff_hunk,
      }));
  }
}

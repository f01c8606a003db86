import * as z from 'zod';
import type { Note } from './notes.ts';
import { plain } from './text/visible.ts';
import type { Check, Pull } from './types.ts';

// What GitHub and Gitea answer alike.

export const Text = z
  .string()
  .nullish()
  .transform((text) => text ?? '');

/** A person's login. A bot and a deleted account have none. */
export const Person = z
  .object({ id: z.number(), login: z.string(), type: z.string().optional() })
  .nullish()
  .transform((user) => (user && user.id > 0 && user.type !== 'Bot' ? user.login : undefined));

const Side = z.object({ ref: z.string(), label: Text, sha: z.string(), repo: z.object({ id: z.number() }).nullish() });

export const PullAnswer = z
  .object({
    number: z.number(),
    html_url: z.string(),
    title: z.string(),
    state: z.enum(['open', 'closed']),
    draft: z.boolean().optional(),
    merged_at: z.string().nullish(),
    head: Side,
    base: Side,
  })
  .transform(
    ({ number, html_url, title, state, draft = false, merged_at, head, base }): Pull => ({
      number,
      url: html_url,
      title: plain(title),
      state: merged_at ? 'merged' : state,
      isDraft: draft,
      head: {
        // Once the branch is deleted, Gitea keeps its name only in the label.
        branch: head.ref.startsWith('refs/pull/') ? head.label : head.ref,
        commit: head.sha,
        isFork: head.repo?.id !== base.repo?.id,
      },
      base: base.ref,
    }),
  );

export const IssueAnswer = z.object({
  title: z.string(),
  body: Text,
  html_url: z.string(),
  state: z.string(),
  user: z.object({ login: z.string() }).nullish(),
  pull_request: z.unknown().optional(),
});

export const Comment = z.object({
  id: z.number(),
  node_id: z.string().optional(),
  user: Person,
  body: Text,
  created_at: z.string(),
  /** Gitea files an imported comment under whoever imported it. */
  original_author: Text,
});

export function noteOf(stream: 'comment' | 'line', comment: z.output<typeof Comment>): Note {
  const { id, node_id, user, body, created_at, original_author } = comment;
  const author = original_author ? undefined : user;
  return { id: `${stream}:${id}`, node: node_id, author, text: body, at: Date.parse(created_at) };
}

export const Status = z.object({ id: z.number(), context: Text, description: Text, target_url: Text });

/** Gitea numbers the statuses of each commit anew, and its own have relative links. */
export function checkOf(status: z.output<typeof Status>, state: string, commit: string, siteUrl: string): Check {
  return {
    id: `status:${commit}:${status.id}`,
    name: plain(status.context) || 'default',
    state: state === 'pending' ? 'pending' : ['failure', 'error'].includes(state) ? 'failed' : 'passed',
    url: linkTo(status.target_url, siteUrl),
    summary: plain(status.description),
  };
}

/** CI chooses these addresses, and the user is shown them as links. */
export function linkTo(address: string, siteUrl: string): string | null {
  const url = address && URL.parse(address, siteUrl);
  return url && /^https?:$/.test(url.protocol) ? url.href : null;
}

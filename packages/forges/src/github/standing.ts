import * as z from 'zod';
import type { Api } from '../http/api.ts';
import type { Purpose } from '../http/failures.ts';
import { type Act, Time } from '../labels.ts';

// What only GraphQL tells: which threads are resolved, and who edited a text.

const THREADS = `query Threads($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    reviewThreads(first: 100, after: $after) {
      pageInfo { hasNextPage endCursor }
      nodes { isResolved comments(first: 1) { nodes { id } } }
    }
  } }
}`;

const EDITORS = `query Editors($ids: [ID!]!) {
  nodes(ids: $ids) { id ... on Comment { lastEditedAt editor { __typename login } } }
}`;
const MAX_IDS = 100;

/** The newest come first. */
const EDITS = `query Edits($owner: String!, $name: String!, $number: Int!) {
  repository(owner: $owner, name: $name) { issue(number: $number) {
    userContentEdits(first: 100) { nodes { editedAt editor { __typename login } } }
  } }
}`;

const Editor = z
  .object({ __typename: z.string(), login: z.string() })
  .nullable()
  .transform((editor) => (editor?.__typename === 'User' ? editor.login : undefined));

const Edits = z.object({
  repository: z.object({
    issue: z.object({
      userContentEdits: z.object({ nodes: z.array(z.object({ editedAt: Time, editor: Editor })) }).nullable(),
    }),
  }),
});

const Threads = z.object({
  repository: z.object({
    pullRequest: z.object({
      reviewThreads: z.object({
        pageInfo: z.object({ hasNextPage: z.boolean(), endCursor: z.string().nullable() }),
        nodes: z.array(
          z.object({ isResolved: z.boolean(), comments: z.object({ nodes: z.array(z.object({ id: z.string() })) }) }),
        ),
      }),
    }),
  }),
});

const Editors = z.object({
  nodes: z.array(
    z.object({
      id: z.string(),
      lastEditedAt: z.string().nullable(),
      editor: Editor,
    }),
  ),
});

/** The node ids of the comments that begin resolved threads. */
export async function resolvedThreads(api: Api, number: number, after: string | null = null): Promise<string[]> {
  const { owner, name } = api;
  const purpose: Purpose = { to: `read the threads on #${number}`, area: 'Pull requests' };
  const { repository } = await api.graphql(THREADS, { owner, name, number, after }, Threads, purpose);
  const { nodes, pageInfo } = repository.pullRequest.reviewThreads;
  const ids = nodes.flatMap(({ isResolved, comments }) => (isResolved ? comments.nodes.map(({ id }) => id) : []));
  return pageInfo.hasNextPage ? [...ids, ...(await resolvedThreads(api, number, pageInfo.endCursor))] : ids;
}

/** For each of these texts that was edited: the person who did so last, unless it was a bot. */
export async function lastEditors(api: Api, ids: string[]): Promise<Map<string, string | undefined>> {
  const editors = new Map<string, string | undefined>();
  for (let from = 0; from < ids.length; from += MAX_IDS) {
    const purpose: Purpose = { to: 'learn who edited the comments', area: 'Pull requests' };
    const { nodes } = await api.graphql(EDITORS, { ids: ids.slice(from, from + MAX_IDS) }, Editors, purpose);
    for (const { id, lastEditedAt, editor } of nodes) if (lastEditedAt) editors.set(id, editor);
  }
  return editors;
}

export async function editsOfIssue(api: Api, number: number, purpose: Purpose): Promise<Act[]> {
  const { owner, name } = api;
  const { repository } = await api.graphql(EDITS, { owner, name, number }, Edits, purpose);
  return (repository.issue.userContentEdits?.nodes ?? []).map(({ editor, editedAt }) => ({ by: editor, at: editedAt }));
}

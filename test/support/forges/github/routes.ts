import { type CheckRun, type Item, type Records, Refused, type Text } from './records.ts';

// biome-ignore lint/suspicious/noExplicitAny: these have been held to GitHub's schemas
type Fields = Record<string, any>;

export interface Asked {
  parameters: Fields;
  body: Fields;
  /** The page of a list that was asked for. */
  page<One>(all: One[]): One[];
}

const isBot = (login: string) => login.endsWith('[bot]');
const userOf = (login: string) => ({ login, id: 1, type: isBot(login) ? 'Bot' : 'User' });
const timeOf = (id: number) => new Date(Date.UTC(2025, 0, 1, 0, 0, id)).toISOString();
const textOf = ({ id, author, body }: Text) => ({ id, node_id: `N${id}`, user: userOf(author), body });
const commentOf = (text: Text) => ({ ...textOf(text), created_at: timeOf(text.id) });
const invalid = (error: object) => new Refused(422, 'Validation Failed', [{ resource: 'PullRequest', ...error }]);

function found<Value>(value: Value | undefined) {
  if (value === undefined) throw new Refused(404, 'Not Found');
  return value;
}

/** By operation. Each gives the fields that mean something here. */
export function routesOf(records: Records, site: string): Record<string, (asked: Asked) => unknown> {
  const pullOf = (item: Item) => {
    const { number, title, body, author, state } = item;
    const { branch, base, draft, commit, isFork } = records.pullOf(item);
    return {
      ...{ number, title, body, draft, user: userOf(author), html_url: `${site}/sam/shop/pull/${number}` },
      state: state === 'open' ? 'open' : 'closed',
      merged_at: state === 'merged' ? timeOf(0) : null,
      head: { ref: branch, label: `${isFork ? author : 'sam'}:${branch}`, sha: commit, repo: { id: isFork ? 2 : 1 } },
      base: { ref: base, label: `sam:${base}`, repo: { id: 1 } },
    };
  };
  const issueOf = ({ number, title, body, author, state, pull, acts }: Item) => ({
    ...{ number, title, body, user: userOf(author), html_url: `${site}/sam/shop/issues/${number}` },
    state: state === 'open' ? 'open' : 'closed',
    labels: [...new Set(acts.flatMap(({ label }) => label ?? []))].map((name) => ({ name })),
    updated_at: timeOf(acts.at(-1)?.id ?? 0),
    pull_request: pull && {},
  });
  const runOf = ({ id, name, commit, conclusion }: CheckRun) => ({
    ...{ id, name, conclusion, head_sha: commit, html_url: `${site}/sam/shop/runs/${id}` },
    status: conclusion ? 'completed' : 'in_progress',
  });
  const checkRunOf = (run: CheckRun) => ({
    ...runOf(run),
    app: { slug: run.report ? 'linter' : 'github-actions' },
    output: { text: run.report },
  });
  const runsOn = (sha: string) => records.checkRuns.filter(({ commit }) => commit === sha);
  const runNumbered = (number: number) => found(records.checkRuns.find(({ id }) => id === number));
  const counted = (name: string, all: unknown[], { page }: Asked) => ({ total_count: all.length, [name]: page(all) });

  return {
    'users/get-authenticated': () => userOf('sam'),
    'repos/get': () => ({ id: 1, default_branch: 'main' }),
    'repos/get-collaborator-permission-level': ({ parameters }) => ({
      permission: found(records.permissions[parameters.username]),
    }),
    'git/get-ref': ({ parameters: { ref } }) => ({
      ref: `refs/${ref}`,
      object: { type: 'commit', sha: found(records.headOf(ref.replace(/^heads\//, ''))) },
    }),

    'pulls/get': ({ parameters }) => pullOf(records.item(parameters.pull_number)),
    'pulls/list': ({ parameters: { state = 'open', head = '' }, page }) => {
      const all = records.items.filter(({ pull }) => pull).map(pullOf);
      // Without an owner, GitHub ignores the filter.
      return page(
        all.filter((one) => ['all', one.state].includes(state) && (!head.includes(':') || one.head.label === head)),
      );
    },
    'pulls/create': ({ body: { head, base, title, body = '', draft = false } }) => {
      const commit = records.headOf(head);
      if (!commit || !records.headOf(base)) throw invalid({ field: commit ? 'base' : 'head', code: 'invalid' });
      if (records.items.some(({ state, pull }) => state === 'open' && pull?.branch === head && !pull?.isFork))
        throw invalid({ code: 'custom', message: `A pull request already exists for sam:${head}.` });
      if (commit === records.headOf(base))
        throw invalid({ code: 'custom', message: `No commits between ${base} and ${head}` });
      return pullOf(records.add({ author: 'sam', title, body, pull: { branch: head, base, draft, commit } }));
    },
    'pulls/list-reviews': ({ parameters, page }) =>
      page(records.item(parameters.pull_number).reviews).map((review) => ({
        ...textOf(review),
        state: review.state,
        submitted_at: review.state === 'PENDING' ? undefined : timeOf(review.id),
      })),
    'pulls/list-review-comments': ({ parameters, page }) =>
      page(records.item(parameters.pull_number).lines).map((one) => ({
        ...commentOf(one),
        ...{ path: one.path, line: one.line, pull_request_review_id: one.review, in_reply_to_id: one.inReplyTo },
        diff_hunk: `@@ -0,0 +${one.line} @@\n+a line`,
      })),

    'issues/get': ({ parameters }) => issueOf(records.item(parameters.issue_number)),
    'issues/list-for-repo': ({ parameters: { state, labels }, page }) => {
      const all = records.items.map(issueOf).reverse();
      return page(all.filter((one) => one.state === state && one.labels.some(({ name }) => name === labels)));
    },
    'issues/list-events': ({ parameters, page }) =>
      page(records.item(parameters.issue_number).acts.filter(({ event }) => event !== 'edited')).map(
        ({ id, by, event, label }) => ({
          ...{ id, event, actor: userOf(by), created_at: timeOf(id) },
          ...(label ? { label: { name: label } } : { rename: {} }),
        }),
      ),
    'issues/list-comments': ({ parameters, page }) =>
      page(records.item(parameters.issue_number).comments).map(commentOf),
    'issues/create-comment': ({ parameters, body: { body } }) => {
      const comment = { id: records.nextId(), author: 'sam', body };
      records.item(parameters.issue_number).comments.push(comment);
      return commentOf(comment);
    },

    'repos/get-combined-status-for-ref': (asked) => {
      const statuses = records.statuses
        .filter(({ commit }) => commit === asked.parameters.ref)
        .map(({ id, context, state, description, link }) => ({ id, context, state, description, target_url: link }));
      const state = ['failure', 'pending', 'success'].find((one) => statuses.some(({ state }) => state === one));
      return { state: state ?? 'pending', ...counted('statuses', statuses, asked) };
    },
    'checks/list-for-ref': (asked) => counted('check_runs', runsOn(asked.parameters.ref).map(checkRunOf), asked),
    'checks/get': ({ parameters }) => checkRunOf(runNumbered(parameters.check_run_id)),
    'checks/list-annotations': () => [{ path: 'README.md', start_line: 1, message: 'An annotation.' }],
    // Each job is a workflow of its own here.
    'actions/list-workflow-runs-for-repo': (asked) =>
      counted(
        'workflow_runs',
        runsOn(asked.parameters.head_sha)
          .filter(({ report }) => !report)
          .map(runOf),
        asked,
      ),
    'actions/list-jobs-for-workflow-run': (asked) =>
      counted('jobs', [runOf(runNumbered(asked.parameters.run_id))], asked),
    'actions/download-job-logs-for-workflow-run': ({ parameters }) => found(runNumbered(parameters.job_id).log),
  };
}

/** GraphQL is outside the OpenAPI document, so only Cadre's queries are known, by name. */
export function graphql(records: Records, { query, variables }: Fields) {
  if (query.startsWith('query Editors')) {
    const nodes = variables.ids.map((node: string) => {
      const { id, editor } = found(records.texts().find(({ id }) => `N${id}` === node));
      const actor = editor && { __typename: userOf(editor).type, login: editor.replace('[bot]', '') };
      return { id: node, lastEditedAt: editor ? timeOf(id) : null, editor: actor ?? null };
    });
    return { data: { nodes } };
  }
  if (query.startsWith('query Edits')) {
    const edits = records.item(variables.number).acts.filter(({ event }) => event === 'edited');
    const nodes = edits.map(({ id, by }) => ({ editedAt: timeOf(id), editor: { __typename: 'User', login: by } }));
    return { data: { repository: { issue: { userContentEdits: { nodes: nodes.reverse() } } } } };
  }
  const threads = records.item(variables.number).lines.filter(({ inReplyTo }) => !inReplyTo);
  const end = Number(variables.after ?? 0) + 100;
  const nodes = threads
    .slice(end - 100, end)
    .map(({ id, isResolved = false }) => ({ isResolved, comments: { nodes: [{ id: `N${id}` }] } }));
  const pageInfo = { hasNextPage: end < threads.length, endCursor: `${end}` };
  return { data: { repository: { pullRequest: { reviewThreads: { pageInfo, nodes } } } } };
}

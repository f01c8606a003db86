import { needsProgram } from '@cadre/testkit';
import { afterAll, beforeAll } from 'vitest';
import { type ReviewDraft, TestForge, type User } from '../support/forges/forge.ts';
import { eventually } from '../support/script.ts';
import { type GiteaServer, startGitea } from './gitea-server.ts';

const EVENTS = { approve: 'APPROVED', 'request-changes': 'REQUEST_CHANGES', pending: 'PENDING' };

/** For a moment after the first push to an empty repository, Gitea's API fails. */
export const NOT_EMPTY = { default_branch: 'main', auto_init: true };

export const hasGitea = Boolean(needsProgram('gitea', 'micromamba create -p DIR -c conda-forge gitea'));

export class GiteaRepository extends TestForge {
  readonly type = 'gitea';
  readonly url: string;
  readonly remote: string;
  readonly token: string;
  readonly weakToken: string;
  protected readonly backDoor: string;

  /** `name` is `owner/name`. */
  constructor(
    readonly server: GiteaServer,
    readonly name: string,
  ) {
    super();
    this.url = server.url;
    this.remote = `${server.url}/${name}.git`;
    this.token = server.tokens.least;
    this.weakToken = server.tokens.weak;
    this.backDoor = this.remote.replace('//', `//kim:${server.tokens.kim}@`);
  }

  /** A route of this repository, such as `GET /pulls`. */
  as(user: User, route: string, body?: object) {
    return this.server.as(user, route.replace(' ', ` /repos/${this.name}`), body);
  }

  async pulls() {
    return (await this.as('sam', 'GET /pulls?state=all'))
      .map(({ number, html_url, title, body, head, state, merged }) => ({
        ...{ number, url: html_url, title, body, branch: head.label },
        state: merged ? 'merged' : state,
      }))
      .sort((one, other) => one.number - other.number);
  }

  async comments(number: number) {
    return (await this.as('sam', `GET /issues/${number}/comments`)).map(({ body }) => body);
  }

  async openPull(user: User, head: string) {
    return (await this.as(user, 'POST /pulls', { head, base: 'main', title: `The work on ${head}` })).number;
  }

  async openIssue(user: User, title: string, body: string) {
    return (await this.as(user, 'POST /issues', { title, body })).number;
  }

  editIssue(number: number, body: string) {
    return this.as('sam', `PATCH /issues/${number}`, { body });
  }

  async label(user: User, number: number, name: string) {
    const known = (await this.as('sam', 'GET /labels')).find((label) => label.name === name);
    const { id } = known ?? (await this.as('sam', 'POST /labels', { name, color: '#336699' }));
    await this.as('sam', `DELETE /issues/${number}/labels/${id}`);
    if (user === 'stranger') await this.as('sam', 'PUT /collaborators/stranger', { permission: 'write' });
    await this.as(user, `POST /issues/${number}/labels`, { labels: [id] });
    if (user === 'stranger') await this.as('sam', 'DELETE /collaborators/stranger');
  }

  async tamper(number: number, edit: object) {
    // Its times are whole seconds.
    const { updated_at } = await this.as('sam', `GET /issues/${number}`);
    await eventually(() => Date.now() >= Date.parse(updated_at) + 1000);
    await this.as('stranger', `PATCH /issues/${number}`, edit);
  }

  comment(user: User, number: number, body: string) {
    return this.as(user, `POST /issues/${number}/comments`, { body });
  }

  review(user: User, number: number, { verdict, body = '', lines = [] }: ReviewDraft) {
    const comments = lines.map(({ path, line, body }) => ({ path, new_position: line, body }));
    return this.as(user, `POST /pulls/${number}/reviews`, {
      event: verdict ? EVENTS[verdict] : 'COMMENT',
      body,
      comments,
    });
  }

  async resolve(number: number, text: string) {
    for (const review of await this.as('kim', `GET /pulls/${number}/reviews`)) {
      for (const { id, body } of await this.as('kim', `GET /pulls/${number}/reviews/${review.id}/comments`)) {
        const form = { origin: 'timeline', action: 'Resolve', comment_id: `${id}` };
        if (body === text) await this.server.submitForm('kim', `/${this.name}/issues/resolve_conversation`, form);
      }
    }
  }

  status(ref: string, context: string, state: string, description = '') {
    return this.as('kim', `POST /statuses/${/^[\da-f]{40}$/.test(ref) ? ref : this.head(ref)}`, {
      context,
      state,
      description,
    });
  }

  async merge(number: number) {
    // It refuses while it works out whether there is a conflict.
    const merge = () =>
      this.as('kim', `POST /pulls/${number}/merge`, { Do: 'squash', delete_branch_after_merge: true });
    await eventually(() =>
      merge().then(
        () => true,
        () => false,
      ),
    );
    // It deals with the deletion later, and would then close a new pull request from a branch of that name.
    await eventually(async () =>
      (await this.as('sam', 'GET /activities/feeds')).some(({ op_type }) => op_type === 'delete_branch'),
    );
  }

  close(number: number) {
    return this.as('kim', `PATCH /issues/${number}`, { state: 'closed' });
  }

  protect(branch: string) {
    return this.as('sam', 'POST /branch_protections', { rule_name: branch, enable_push: false });
  }
}

/** Runs one Gitea for the tests of a file. The result opens a new repository there. */
export function useGitea() {
  let server: GiteaServer;
  let count = 0;
  beforeAll(async () => {
    server = await startGitea();
  });
  afterAll(() => server?.stop());
  return async () => {
    const { full_name } = await server.as('sam', 'POST /user/repos', { name: `shop${++count}`, ...NOT_EMPTY });
    const repository = new GiteaRepository(server, full_name);
    await repository.as('sam', 'PUT /collaborators/kim', { permission: 'write' });
    return repository;
  };
}

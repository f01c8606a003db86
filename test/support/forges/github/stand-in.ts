import assert from 'node:assert/strict';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { type ReviewDraft, TestForge } from '../forge.ts';
import { serveGit } from './git-http.ts';
import { type CheckRun, Records } from './records.ts';
import { ApiServer, TOKENS } from './server.ts';

const STATES = { approve: 'APPROVED', 'request-changes': 'CHANGES_REQUESTED', pending: 'PENDING' };
const addressOf = (server: Server) => `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

/**
 * GitHub, in this process: so a git command that reaches it over HTTP must not be run synchronously.
 * A request or an answer that GitHub's OpenAPI document does not allow fails the test.
 */
class GitHubStandIn extends TestForge {
  readonly type = 'github';
  readonly token = TOKENS.full;
  readonly weakToken = TOKENS.weak;
  readonly url: string;
  readonly remote: string;
  readonly api: ApiServer;
  protected readonly backDoor = join(this.folder, 'sam/shop.git');
  readonly records = new Records(this.backDoor);
  /** The API and git both answer 503. */
  isDown = false;
  readonly #servers: Server[];

  constructor(site: Server, storage: Server) {
    super();
    this.url = addressOf(site);
    this.remote = `${this.url}/sam/shop.git`;
    this.api = new ApiServer(this.records, this.url, addressOf(storage));
    this.git('init', '--bare', '--template=', '--initial-branch=main', this.backDoor);
    // Its refs are read as files, and newer versions of git pack them after a push.
    this.git('--git-dir', this.backDoor, 'config', 'receive.autogc', 'false');
    const faults: unknown[] = [];
    site.on('request', (request, response) =>
      this.#serve(request, response).catch((error) => {
        faults.push(error);
        response.writeHead(500).end();
      }),
    );
    storage.on('request', ({ url, headers }, response) => {
      if (headers.authorization) faults.push('A token was sent to another host.');
      response.end(this.records.checkRuns.find(({ id }) => url === `/${id}`)?.log);
    });
    this.#servers = [site, storage];
    onTestFinished(() => {
      this.stop();
      assert.deepEqual(faults, []);
    });
  }

  stop() {
    for (const server of this.#servers) server.close().closeAllConnections();
  }

  /** How often the API was asked for this operation, or for anything. */
  count(operation?: string) {
    return this.api.requests.filter((seen) => !operation || seen.operation === operation).length;
  }

  /** A check run on a branch's head, or on a commit. */
  check(ref: string, name: string, run: Pick<CheckRun, 'conclusion' | 'log' | 'report'>) {
    this.records.checkRuns.push({ id: this.records.nextId(), commit: this.records.headOf(ref) ?? ref, name, ...run });
  }

  /** As on GitHub, a reply brings an empty review with it. */
  async reply(author: string, number: number, to: string, body: string) {
    const { lines } = this.records.item(number);
    const { id, path, line } = lines.find((one) => one.body === to) ?? assert.fail(to);
    await this.review(author, number, { lines: [{ path, line, body }] });
    Object.assign(lines.at(-1) ?? {}, { inReplyTo: id });
  }

  async pulls() {
    return this.records.items.flatMap(({ number, title, body, state, pull }) =>
      pull ? { number, url: `${this.url}/sam/shop/pull/${number}`, title, body, state, branch: pull.branch } : [],
    );
  }

  async comments(number: number) {
    return this.records.item(number).comments.map(({ body }) => body);
  }

  async openPull(author: string, branch: string) {
    const pull = { branch, base: 'main', draft: false, commit: this.records.headOf(branch) ?? assert.fail(branch) };
    return this.records.add({ author, title: `The work on ${branch}`, body: '', pull }).number;
  }

  async openIssue(author: string, title: string, body: string) {
    return this.records.add({ author, title, body }).number;
  }

  async editIssue(number: number, body: string) {
    this.records.item(number).body = body;
  }

  async label(by: string, number: number, label: string) {
    this.records.item(number).acts.push({ id: this.records.nextId(), by, event: 'labeled', label });
  }

  async tamper(number: number, edit: object) {
    const { acts } = Object.assign(this.records.item(number), edit);
    acts.push({ id: this.records.nextId(), by: 'stranger', event: 'title' in edit ? 'renamed' : 'edited' });
  }

  async comment(author: string, number: number, body: string) {
    this.records.item(number).comments.push({ id: this.records.nextId(), author, body });
  }

  async review(author: string, number: number, { verdict, body = '', lines = [] }: ReviewDraft) {
    const [item, id] = [this.records.item(number), this.records.nextId()];
    item.reviews.push({ id, author, body, state: verdict ? STATES[verdict] : 'COMMENTED' });
    item.lines.push(...lines.map((line) => ({ id: this.records.nextId(), author, review: id, ...line })));
  }

  async resolve(number: number, body: string) {
    for (const line of this.records.item(number).lines) if (line.body === body) line.isResolved = true;
  }

  async status(ref: string, context: string, state: string, description = '') {
    const commit = this.records.headOf(ref) ?? ref;
    const others = this.records.statuses.filter((one) => one.commit !== commit || one.context !== context);
    this.records.statuses = [...others, { id: this.records.nextId(), commit, context, state, description }];
  }

  async merge(number: number) {
    const item = this.records.item(number);
    const { branch, base, commit } = this.records.pullOf(item);
    const git = (...args: string[]) => this.git('-C', this.backDoor, ...args);
    const tree = git('merge-tree', '--write-tree', base, commit);
    git(
      'update-ref',
      `refs/heads/${base}`,
      git('commit-tree', tree, '-p', base, '-p', commit, '-m', `Merge #${number}`),
    );
    git('update-ref', '-d', `refs/heads/${branch}`);
    item.state = 'merged';
  }

  async close(number: number) {
    this.records.item(number).state = 'closed';
  }

  async protect(branch: string) {
    const refusal = `error: GH006: Protected branch update failed for refs/heads/${branch}.`;
    mkdirSync(join(this.backDoor, 'hooks'), { recursive: true });
    const hook = `#!/bin/sh\nif grep -q ' refs/heads/${branch}$'; then echo '${refusal}' >&2; exit 1; fi\n`;
    writeFileSync(join(this.backDoor, 'hooks/pre-receive'), hook, { mode: 0o755 });
  }

  async #serve(request: IncomingMessage, response: ServerResponse) {
    const url = new URL(request.url ?? '', this.url);
    if (this.isDown) return void response.writeHead(503).end('<h1>Service Unavailable</h1>');
    if (url.pathname.startsWith('/api/')) return this.api.serve(url, request, response);
    if (request.headers.authorization !== `Basic ${btoa(`sam:${this.token}`)}`)
      return void response.writeHead(401, { 'www-authenticate': 'Basic realm="GitHub"' }).end();
    return serveGit(this.folder, url, request, response);
  }
}

/** A stand-in with an empty repository, which ends with the current test. */
export async function openGitHub() {
  const [site, storage] = [createServer(), createServer()];
  await Promise.all([site, storage].map((server) => once(server.listen(0, '127.0.0.1'), 'listening')));
  return new GitHubStandIn(site, storage);
}

import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import type { World } from '../world.ts';

/** `sam` owns the repository and has given Cadre his token, `kim` may write to it, and `stranger` may only read. */
export type User = 'sam' | 'kim' | 'stranger';

export interface ReviewDraft {
  verdict?: 'approve' | 'request-changes' | 'pending';
  body?: string;
  lines?: { path: string; line: number; body: string }[];
}

export interface PullSeen {
  number: number;
  url: string;
  title: string;
  body: string;
  branch: string;
  state: string;
}

/** One repository on a forge, and what people do there. */
export abstract class TestForge {
  abstract readonly type: 'github' | 'gitea';
  abstract readonly url: string;
  abstract readonly remote: string;
  abstract readonly token: string;
  /** Sam's too, but it may only read. */
  abstract readonly weakToken: string;
  /** Where the tests' own git goes. */
  protected abstract readonly backDoor: string;
  protected readonly folder = mkdtempSync(join(tmpdir(), 'cadre-forge-'));
  /** Kim's. */
  readonly clone = join(this.folder, 'clone');

  constructor() {
    execFileSync('git', ['init', '--quiet', '--template=', this.clone]);
    onTestFinished(() => rmSync(this.folder, { recursive: true, force: true, maxRetries: 10 }));
  }

  /** Oldest first, closed ones too. */
  abstract pulls(): Promise<PullSeen[]>;
  abstract comments(number: number): Promise<string[]>;
  abstract openPull(user: User, branch: string): Promise<number>;
  abstract openIssue(user: User, title: string, body: string): Promise<number>;
  abstract editIssue(number: number, body: string): Promise<void>;
  /** Puts the label on anew. A stranger is let do so, as one who sorts issues may, and is still no writer. */
  abstract label(user: User, number: number, name: string): Promise<void>;
  /** The stranger edits an issue of theirs, later than all that has been done to it. */
  abstract tamper(number: number, edit: { title: string } | { body: string }): Promise<void>;
  abstract comment(user: User, number: number, body: string): Promise<void>;
  abstract review(user: User, number: number, review: ReviewDraft): Promise<void>;
  /** Resolves the thread that begins with this text. */
  abstract resolve(number: number, body: string): Promise<void>;
  /** Sets a status on a branch's head, or on a commit. */
  abstract status(ref: string, name: string, state: 'pending' | 'success' | 'failure', summary?: string): Promise<void>;
  /** Also deletes its branch. */
  abstract merge(number: number): Promise<void>;
  abstract close(number: number): Promise<void>;
  /** Nobody may push to it. */
  abstract protect(branch: string): Promise<void>;

  /** The `forges` section of a config. */
  config(changes: object = {}) {
    return { home: { type: this.type, url: this.url, token: this.token, pollSeconds: 1, ...changes } };
  }

  /** Makes this the project's origin, with its main branch pushed, and gives the user's git a login. */
  adopt(world: World) {
    const { protocol, host } = new URL(this.url);
    world.put('../user/.git-credentials', `${protocol}//sam:${this.token}@${host.replace(':', '%3a')}\n`);
    world.put('../user/.gitconfig', '[user]\nname = Sam\nemail = sam@example.com\n[credential]\nhelper = store\n');
    this.git('fetch', world.project, 'main');
    this.git('push', this.backDoor, '+FETCH_HEAD:refs/heads/main');
    world.git('remote', 'add', 'origin', this.remote);
    world.git('update-ref', 'refs/remotes/origin/main', 'main');
    world.git('branch', '--set-upstream-to=origin/main');
  }

  head(branch: string) {
    return this.git('ls-remote', this.backDoor, `refs/heads/${branch}`).slice(0, 40) || undefined;
  }

  /** Kim pushes a commit to each of these branches. A new one starts from main. */
  commit(branches: string | string[], files: Record<string, string>) {
    const [first = '', ...others] = [branches].flat();
    const start = [first, 'main'].find((branch) => this.head(branch));
    if (start) this.git('checkout', '--force', this.#fetch(start));
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(join(this.clone, path)), { recursive: true });
      writeFileSync(join(this.clone, path), content);
    }
    this.git('add', '--all');
    this.git('commit', '--allow-empty', '--message=A commit of Kim’s');
    this.git('push', this.backDoor, ...[first, ...others].map((branch) => `HEAD:refs/heads/${branch}`));
    return this.git('rev-parse', 'HEAD');
  }

  /** Kim forces the branch to a commit that she has. */
  reset(branch: string, commit: string) {
    this.git('push', this.backDoor, `+${commit}:refs/heads/${branch}`);
  }

  files(branch: string) {
    return this.git('ls-tree', '-r', '--name-only', this.#fetch(branch)).split('\n');
  }

  file(branch: string, path: string) {
    return this.git('show', `${this.#fetch(branch)}:${path}`);
  }

  history(branch: string) {
    return this.git('rev-list', this.#fetch(branch)).split('\n');
  }

  protected git(...args: string[]) {
    const env = { PATH: process.env.PATH, HOME: this.folder };
    const identity = ['-c', 'user.name=Kim', '-c', 'user.email=kim@example.com'];
    return execFileSync('git', [...identity, ...args], {
      cwd: this.clone,
      env,
      encoding: 'utf8',
      stdio: 'pipe',
    }).trim();
  }

  #fetch(branch: string) {
    this.git('fetch', this.backDoor, `refs/heads/${branch}`);
    return 'FETCH_HEAD';
  }
}

import PQueue from 'p-queue';
import * as z from 'zod';
import { ForgeError, unless } from './errors.ts';
import type { Api } from './http/api.ts';
import type { Purpose } from './http/failures.ts';
import { type Act, isSameLabel, type ListedIssue } from './labels.ts';
import { Memo } from './memo.ts';
import { feedbackIn, type Note } from './notes.ts';
import { type Comment, IssueAnswer, noteOf, Person, PullAnswer } from './shapes.ts';
import { inert, markFor, markOn, signed } from './text/own-words.ts';
import { plain, visible } from './text/visible.ts';
import type { Check, Feedback, Forge, Issue, NewPull, Pull } from './types.ts';

const ACCESS_LIFETIME_MS = 30_000;
const LISTING_PULLS: Purpose = { to: 'list the pull requests', area: 'Pull requests' };
const Repository = z.object({ default_branch: z.string() });

/** The rules that hold on every forge. A subclass knows one forge's routes. */
export abstract class Client implements Forge {
  readonly pollSeconds: number;
  protected readonly api: Api;
  readonly #access = new Memo<boolean>(ACCESS_LIFETIME_MS);
  readonly #writes = new PQueue({ concurrency: 1 });

  constructor(api: Api, pollSeconds: number) {
    this.api = api;
    this.pollSeconds = pollSeconds;
  }

  abstract checks(commit: string): Promise<Check[]>;
  abstract logOf(check: Check): Promise<string>;
  protected abstract readHead(branch: string, purpose: Purpose): Promise<string>;
  /** It may list more than those of this branch. */
  protected abstract listOpenPulls(branch: string | undefined, purpose: Purpose): Promise<Pull[]>;
  protected abstract listComments(number: number, purpose: Purpose): Promise<z.output<typeof Comment>[]>;
  /** Submitted reviews, and their comments on lines. */
  protected abstract listReviews(number: number, purpose: Purpose): Promise<Note[]>;
  protected abstract hasWriteAccess(login: string, purpose: Purpose): Promise<boolean>;
  /** It may list more than those with this label. */
  protected abstract listOpenIssues(label: string, purpose: Purpose): Promise<ListedIssue[]>;
  /** Each time that the issue was given this label, oldest first. */
  protected abstract listLabellings(number: number, label: string, purpose: Purpose): Promise<Act[]>;
  /** The edits of its title and text. Where the forge does not tell, whatever may have been one, by nobody known. */
  protected abstract listEdits(issue: ListedIssue, purpose: Purpose): Promise<Act[]>;

  /** The request that creates a pull request. */
  protected requestFor(pull: NewPull): object {
    return pull;
  }

  /** Leaves out what the lists alone do not show to be out of play. */
  protected async stillStanding(_number: number, notes: Note[]): Promise<Note[]> {
    return notes;
  }

  async defaultBranch(): Promise<string> {
    return (await this.api.get('', Repository, { to: 'read the settings', area: 'Metadata' })).default_branch;
  }

  async headOf(branch: string): Promise<string | undefined> {
    const head = await this.readHead(branch, { to: `read the branch ${branch}`, area: 'Contents' }).catch(unless(404));
    // A repository that the token may not see is "not found" too.
    if (!head) await this.defaultBranch();
    return head;
  }

  pull(number: number): Promise<Pull> {
    return this.api.get(`/pulls/${number}`, PullAnswer, { to: `read pull request #${number}`, area: 'Pull requests' });
  }

  async openPulls(): Promise<Pull[]> {
    return (await this.listOpenPulls(undefined, LISTING_PULLS)).sort((one, other) => one.number - other.number);
  }

  openPull(pull: NewPull): Promise<Pull> {
    const find = async (): Promise<Pull | undefined> => {
      const open = await this.listOpenPulls(pull.head, LISTING_PULLS);
      const own = open.filter(({ head }) => head.branch === pull.head && !head.isFork);
      return own.find(({ base }) => base === pull.base) ?? own[0];
    };
    const { head, base, title, body, draft } = pull;
    return this.#once(find, () =>
      this.api.post('/pulls', this.requestFor({ head, base, title, body: inert(body), draft }), PullAnswer, {
        to: `open a pull request from ${head} into ${base}`,
        area: 'Pull requests',
      }),
    );
  }

  async feedback(number: number): Promise<Feedback> {
    const reviews = await this.listReviews(number, { to: `read the reviews on #${number}`, area: 'Pull requests' });
    return this.#sift(number, [...reviews, ...(await this.#conversation(number))]);
  }

  async comment(number: number, key: string, text: string): Promise<void> {
    const find = async (): Promise<unknown> => {
      const marked = (await this.#conversation(number)).filter((note) => markOn(note.text) === markFor(key));
      // Anyone can copy a mark, but not every token may ask whose it is.
      const login = marked.length > 0 ? await this.#ownLogin().catch(unless(403)) : undefined;
      return marked.find(({ author }) => !login || !author || author === login);
    };
    const purpose: Purpose = { to: `comment on #${number}`, area: 'Issues' };
    await this.#once(find, () =>
      this.api.post(`/issues/${number}/comments`, { body: signed(text, key) }, z.object({ id: z.number() }), purpose),
    );
  }

  async issue(number: number): Promise<Issue> {
    const issue = await this.api.get(`/issues/${number}`, IssueAnswer, { to: `read issue #${number}`, area: 'Issues' });
    const name = `#${number} of ${this.api.repository}`;
    if (issue.pull_request)
      throw new ForgeError(`${name} is a pull request, not an issue. Take it up with \`cadre pr open ${number}\`.`);
    if (issue.state !== 'open') throw new ForgeError(`Issue ${name} is closed. Reopen it, or name another.`);
    const author = issue.user?.login;
    return {
      title: plain(issue.title),
      body: visible(issue.body),
      url: issue.html_url,
      author: author ?? 'ghost',
      isByWriter: await this.isWriter(author),
      remarks: (await this.#sift(number, await this.#conversation(number))).remarks,
    };
  }

  async labelled(label: string): Promise<number[]> {
    const purpose: Purpose = { to: `find the issues labelled ${label}`, area: 'Issues' };
    const listed = await this.listOpenIssues(label, purpose);
    const vouchedFor = new Set<number>();
    for (const issue of listed) {
      if (issue.pull_request || !issue.labels.some(({ name }) => isSameLabel(name, label))) continue;
      const labelling = (await this.listLabellings(issue.number, label, purpose)).at(-1);
      if (labelling && (await this.#stillHolds(labelling, issue, purpose))) vouchedFor.add(issue.number);
    }
    return [...vouchedFor].sort((one, other) => one - other);
  }

  protected async isWriter(login: string | undefined): Promise<boolean> {
    if (!login) return false;
    return this.#access.get(login, () =>
      this.hasWriteAccess(login, { to: 'learn who are the writers', area: 'Metadata' }),
    );
  }

  #ownLogin(): Promise<string | undefined> {
    return this.api.getOutside('/user', Person, { to: 'learn whose token it has', area: 'Members' });
  }

  /** Besides writers, only its author can edit an issue. */
  async #stillHolds(labelling: Act, issue: ListedIssue, purpose: Purpose): Promise<boolean> {
    if (!(await this.isWriter(labelling.by))) return false;
    if (await this.isWriter(issue.user)) return true;
    for (const edit of await this.listEdits(issue, purpose))
      if (edit.at > labelling.at && !(await this.isWriter(edit.by))) return false;
    return true;
  }

  async #conversation(number: number): Promise<Note[]> {
    const comments = await this.listComments(number, { to: `read the comments on #${number}`, area: 'Issues' });
    return comments.map((comment) => noteOf('comment', comment));
  }

  async #sift(number: number, notes: Note[]): Promise<Feedback> {
    const byWriters: Note[] = [];
    for (const note of notes) if (!markOn(note.text) && (await this.isWriter(note.author))) byWriters.push(note);
    return feedbackIn(await this.stillStanding(number, byWriters));
  }

  /** A write that fails may still have been carried out, so it is looked for and never repeated. */
  #once<Made>(find: () => Promise<Made | undefined>, make: () => Promise<Made>): Promise<Made> {
    const findAfter = async (error: unknown): Promise<Made> =>
      (await find().catch(() => undefined)) ?? Promise.reject(error);
    return this.#writes.add(async () => (await find()) ?? make().catch(findAfter));
  }
}

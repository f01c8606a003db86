import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

export interface Text {
  id: number;
  author: string;
  body: string;
  /** Who changed it last. */
  editor?: string;
}

interface LineComment extends Text {
  path: string;
  line: number;
  review: number;
  inReplyTo?: number;
  isResolved?: boolean;
}

/** An issue, or with a `pull` a pull request. */
export interface Item {
  number: number;
  author: string;
  title: string;
  body: string;
  state: 'open' | 'closed' | 'merged';
  pull?: { branch: string; base: string; draft: boolean; commit: string; isFork?: boolean };
  comments: Text[];
  reviews: (Text & { state: string })[];
  lines: LineComment[];
  /** An edit of the text is no event to REST. */
  acts: { id: number; by: string; event: 'labeled' | 'renamed' | 'edited'; label?: string }[];
}

export interface CheckRun {
  id: number;
  commit: string;
  name: string;
  /** Without one it is still running. */
  conclusion?: string;
  /** That of an Actions job. */
  log?: string;
  /** That of another app's check. */
  report?: string;
}

/** What GitHub knows of the repository sam/shop. */
export class Records {
  readonly items: Item[] = [];
  readonly checkRuns: CheckRun[] = [];
  statuses: { id: number; commit: string; context: string; state: string; description: string; link?: string }[] = [];
  readonly permissions: Record<string, string> = { sam: 'admin', kim: 'write', stranger: 'read' };
  #lastId = 0;

  constructor(readonly bare: string) {}

  /** Ids rise with time, so each is a time as well. */
  nextId() {
    return ++this.#lastId;
  }

  headOf(branch: string) {
    const file = join(this.bare, 'refs/heads', branch);
    return existsSync(file) ? readFileSync(file, 'utf8').trim() : undefined;
  }

  add(item: Pick<Item, 'author' | 'title' | 'body' | 'pull'>) {
    const added: Item = {
      number: this.items.length + 1,
      state: 'open',
      comments: [],
      reviews: [],
      lines: [],
      acts: [],
      ...item,
    };
    this.items.push(added);
    return added;
  }

  item(number: number) {
    const item = this.items[number - 1];
    if (!item) throw new Refused(404, 'Not Found');
    return item;
  }

  /** An open pull request follows its branch. */
  pullOf({ pull, state }: Item) {
    if (!pull) throw new Refused(404, 'Not Found');
    if (state === 'open' && !pull.isFork) pull.commit = this.headOf(pull.branch) ?? pull.commit;
    return pull;
  }

  texts() {
    return this.items.flatMap(({ comments, reviews, lines }) => [...comments, ...reviews, ...lines]);
  }
}

export class Refused extends Error {
  constructor(
    readonly status: number,
    message: string,
    readonly errors?: object[],
  ) {
    super(message);
  }
}

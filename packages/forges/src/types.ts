export interface Pull {
  number: number;
  url: string;
  title: string;
  state: 'open' | 'merged' | 'closed';
  isDraft: boolean;
  head: { branch: string; commit: string; isFork: boolean };
  base: string;
}

export interface NewPull {
  head: string;
  base: string;
  title: string;
  body: string;
  draft: boolean;
}

export interface Check {
  /** Differs for each attempt. */
  id: string;
  name: string;
  state: 'pending' | 'passed' | 'failed';
  url: string | null;
  summary: string;
}

export interface Remark {
  /** Unique among comments, reviews and comments on lines. */
  id: string;
  author: string;
  text: string;
  path?: string;
  line?: number;
  hunk?: string;
}

export interface Feedback {
  /** Oldest first. */
  remarks: Remark[];
  review: 'none' | 'approved' | 'changes-requested';
}

export interface Issue {
  title: string;
  body: string;
  url: string;
  author: string;
  /** Whether its author has write access. Anyone else's issue is a stranger's text, which they can edit at any time. */
  isByWriter: boolean;
  remarks: Remark[];
}

/** One repository on a forge. Remarks are only those of people with write access, and no text has hidden parts. */
export interface Forge {
  pollSeconds: number;
  defaultBranch(): Promise<string>;
  headOf(branch: string): Promise<string | undefined>;
  pull(number: number): Promise<Pull>;
  /** Oldest first. */
  openPulls(): Promise<Pull[]>;
  /** The open one for this head branch if there is one, else a new one. */
  openPull(pull: NewPull): Promise<Pull>;
  checks(commit: string): Promise<Check[]>;
  /** The useful end of a failed check's log, or '' if there is none. */
  logOf(check: Check): Promise<string>;
  feedback(number: number): Promise<Feedback>;
  /** Posts once for each key, across crashes too. */
  comment(number: number, key: string, text: string): Promise<void>;
  /** Refuses a pull request's number and a closed issue. */
  issue(number: number): Promise<Issue>;
  /** The open issues that a writer was the last to give this label, and no stranger has edited since. Oldest first. */
  labelled(label: string): Promise<number[]>;
}

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { readRecord, writeRecord } from '../disk/entries.ts';
import type { Checkout } from '../working-tree/checkout.ts';

/** What Cadre remembers about one of its worktrees. Paths are relative to its top. */
export interface WorktreeRecord {
  /** Whose it is; left out while it waits in the pool. */
  key?: string;
  /** The work whose leftovers it may hold. */
  filledFor?: string;
  releasedAt: number;
  /** Where it was. What names that path is stale once the project has moved. */
  directory?: string;
  /** The checkout's ignored files and folders of which it has a copy. */
  copied: string[];
  /** When those copies were last known to be true. */
  copiedAt: number;
  /** Those that have been brought up to date since, and when. */
  refreshed: [path: string, at: number][];
  /** The ignored folders of which it holds only what was written here. The rest is in the checkout. */
  layers: string[];
  /** The ignored files that are too large to copy. */
  lent: string[];
  /** Its commands run at its own path, and what named the checkout has been made to name it. */
  isRelocated: boolean;
  /** The project's own links that led into the checkout, and where each has been made to lead. */
  links?: Record<string, string>;
  /** Whether a command has run since it was filled. */
  isUsed: boolean;
  /** It may hold what git would pass over: a repository made of one of the project's folders, or content that a filter drops. */
  mustBeRemade?: boolean;
  installed?: Installed;
  /** The worker that runs its commands. */
  worker?: string;
}

/** What the setup commands, or an install, have done to it. */
interface Installed {
  /** Its tree as they found it, for as long as what they changed has not been taken back. */
  before?: string;
  /** Identify what ran and the manifests that it read, once it has succeeded. */
  commands?: string;
  manifests?: string;
  /** What they made or changed. None of it is work. */
  outputs: string[];
  /** Of the outputs as they left them. Left out if those may hold a writer's own files. */
  fingerprint?: string;
}

/** How release 0.1.0 listed the ignored files of a worktree, which were all copies. */
interface EarlierRecord {
  included?: string[];
  clones?: object;
  setup?: { byproducts: object };
}

/** One worktree's folder and record, and the checkout that it is made from. */
export class Slot {
  readonly checkout: Checkout;
  readonly directory: string;
  /** A folder for what Cadre keeps about it. */
  readonly state: string;
  #record: WorktreeRecord | undefined;

  constructor(checkout: Checkout, directory: string, state: string) {
    this.checkout = checkout;
    this.directory = directory;
    this.state = state;
  }

  get record(): WorktreeRecord {
    this.#record ??= this.#load();
    return this.#record;
  }

  /** What Cadre put there. It is never work, whatever becomes of the ignore rules. */
  get provided(): Set<string> {
    const { copied, layers, lent, installed } = this.record;
    return new Set([...copied, ...layers, ...lent, ...(installed?.outputs ?? [])]);
  }

  update(change: Partial<WorktreeRecord>): void {
    const record = { ...this.record, ...change, directory: this.directory };
    const file = join(this.state, 'record.json');
    if (!isDeepStrictEqual(record, this.record) || !existsSync(file)) writeRecord(file, record);
    this.#record = record;
  }

  #load(): WorktreeRecord {
    const stored = readRecord<Partial<WorktreeRecord> & EarlierRecord>(join(this.state, 'record.json')) ?? {};
    const { included, clones, setup, ...record } = stored;
    const copied = [...(included ?? []), ...Object.keys({ ...clones, ...setup?.byproducts })];
    const stale = record.directory !== this.directory && {
      copiedAt: 0,
      installed: record.key ? record.installed : undefined,
    };
    return { ...NOTHING_PROVIDED, releasedAt: 0, copied, isRelocated: included !== undefined, ...record, ...stale };
  }
}

export const NOTHING_PROVIDED = {
  copied: [],
  copiedAt: 0,
  refreshed: [],
  layers: [],
  lent: [],
  isRelocated: false,
  isUsed: false,
  mustBeRemade: false,
  installed: undefined,
} satisfies Partial<WorktreeRecord>;

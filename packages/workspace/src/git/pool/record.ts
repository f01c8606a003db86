import { parentsOf } from '../plumbing/names.ts';

/** What Cadre remembers about one of its worktrees. */
export interface WorktreeRecord {
  /** Whose it is; left out while it waits in the pool. */
  key?: string;
  /** The key whose leftovers it may hold. */
  filledFor?: string;
  releasedAt: number;
  /** The files copied in for `.worktreeinclude`. */
  included: string[];
  /** The `node_modules` folders cloned in, with the state of the original and of the clone at that time. */
  clones: Record<string, { source: string; clone: string }>;
  setup?: SetupRecord;
}

export interface SetupRecord {
  /** Identifies the commands and lockfiles. Left out until they have succeeded. */
  inputs?: string;
  /** The ignored files and folders that are there since. */
  outputs: string[];
  /** Files that it made and git does not ignore, with their stamps. They count as work once they are changed. */
  byproducts: Record<string, string>;
  /** Whether some of `outputs` may be a writer's own files, which the next user must not get. */
  mixed: boolean;
}

/** A worktree, as those who put files into it need it. */
export interface Site {
  readonly root: string;
  readonly directory: string;
  readonly state: string;
  /** The index of the tree that it was claimed with. */
  readonly claimedIndex: string;
  record(): WorktreeRecord;
  update(change: Partial<WorktreeRecord>): void;
}

export function emptyRecord(): WorktreeRecord {
  return { releasedAt: 0, included: [], clones: {} };
}

/** The ignored files and folders that Cadre put there. They are never work, whatever becomes of the ignore rules. */
export function providedPaths(record: WorktreeRecord): string[] {
  return [...record.included, ...Object.keys(record.clones), ...(record.setup?.outputs ?? [])];
}

export function isWithin(path: string, places: Set<string>): boolean {
  return places.has(path) || parentsOf(path).some((parent) => places.has(parent));
}

import type {
  Approval,
  Change,
  ChangeAction,
  Conversation,
  EventData,
  EventScope,
  Mail,
  Member,
  Request,
  Run,
  Task,
  Team,
  TeamNote,
  Usage,
  Work,
} from '@cadre/protocol';
import type { Generated, Kysely } from 'kysely';
import type { MemorySchema } from './memory/schema.ts';

/** What a writer has under way and has not yet landed or held. */
export interface Draft {
  conversationId: string;
  changeId: string;
  /** The directory that the work is for: the checkout, or an isolated parent's worktree. */
  target: string;
  /** Whether it is written in a worktree, and not in the target itself. */
  isolated: boolean;
  worktree: string | null;
  /** The tree that its edits are measured against. Null outside git. */
  base: string | null;
  conflicts: NonNullable<Work['conflicts']>;
  /** The tree that the worktree must be set to before the writer goes on. */
  resetTo: string | null;
  /** The branch that was checked out when it began. */
  head: string | null;
  /** The paths that file tools wrote, which count even where git ignores them. */
  touched: string[];
  /** A direct writer's target as its last change left it. Any difference from this is someone else's. */
  seen: string | null;
  /** The file that is being written, which `seen` does not hold yet. */
  writing: string | null;
  /** The target as it was before a command whose end was not seen: one in the background, or one cut off by a crash. */
  unmeasuredFrom: string | null;
  /** The files that it had changed when others changed the target. They may have built on those edits. */
  reliedOn: string[];
  startedAt: number;
}

export type JobInput =
  | { kind: 'capture'; runId: string; text: string; author: 'user' | 'agent' }
  | { kind: 'remember-brief'; text: string }
  | { kind: 'propose'; goal: string }
  | { kind: 'replan'; teamId: string }
  | { kind: 'change'; changeId: string; order: ChangeAction };

/** Durable work that is no agent's run. Its request stays open until it has ended. */
export interface Job {
  id: string;
  kind: JobInput['kind'];
  requestId: string;
  conversationId: string;
  input: JobInput;
  status: EventData['job']['status'];
  outcome: string | null;
}

/** What the user has decided about a project. */
export interface ProjectRecord {
  path: string;
  /** Fingerprints of trusted content. */
  trusted: string[];
  allowed: string[];
  gateDeclined: boolean;
  usedAt: number;
}

export interface Spend extends Usage {
  requestId: string;
  conversationId: string;
  /** A local date, as YYYY-MM-DD. */
  day: string;
  agent: string;
  model: string;
  /** Tokens of models whose price is unknown. */
  unpricedTokens: number;
}

export interface Schema extends MemorySchema {
  events: EventScope & { seq: Generated<number>; at: number; type: keyof EventData; data: EventData[keyof EventData] };
  inbox: Omit<Mail, 'id'> & { id: Generated<number> };
  conversations: Conversation;
  requests: Request;
  runs: Run;
  approvals: Approval;
  changes: Change;
  drafts: Draft;
  tasks: Task;
  teams: Team;
  members: Member;
  notes: TeamNote;
  jobs: Job;
  projects: ProjectRecord;
  spend: Spend;
}

export type Db = Kysely<Schema>;

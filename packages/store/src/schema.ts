import type {
  Approval,
  AutomationRun,
  Branch,
  Change,
  ChangeAction,
  Contest,
  Conversation,
  EventData,
  EventScope,
  Mail,
  Member,
  PullRequestText,
  Request,
  Run,
  Task,
  Team,
  TeamNote,
  Usage,
  Wait,
} from '@cadre/protocol';
import type { Generated, Kysely } from 'kysely';
import type { MemorySchema } from './memory-schema.ts';

export type BranchTask =
  | { kind: 'publish'; opens: boolean; answers: boolean; asks?: boolean; text?: PullRequestText }
  /** `text` is for the conversation, and `question` is put to the user first. */
  | { kind: 'follow-up'; text: string; hasConflict: boolean; question?: string }
  | { kind: 'update' }
  | { kind: 'apply' }
  /** Removes the branch if it has nothing. */
  | { kind: 'tidy' };

export type JobInput =
  | { kind: 'branch'; branchId: string; task: BranchTask }
  | { kind: 'capture'; runId: string; text: string; author: 'user' | 'agent' }
  | { kind: 'remember-brief'; text: string }
  | { kind: 'propose'; goal: string }
  | { kind: 'attempts'; contestId: string }
  | { kind: 'replan'; teamId: string }
  | { kind: 'change'; changeId: string; order: ChangeAction }
  /** The installs that landed work calls for: in a worktree until the user has had them run in the checkout. */
  | { kind: 'install'; checkout: string; installs: { folder: string; command: string; inCheckout?: string }[] };

/** Durable work that is no agent's run. Its request stays open until it has ended. */
export interface Job {
  id: string;
  kind: JobInput['kind'];
  requestId: string;
  conversationId: string;
  input: JobInput;
  status: EventData['job']['status'];
  outcome: string | null;
  wait: Wait | null;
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

/** A daily or monthly limit that the user has raised, for the day or month that `period` names. */
export interface Raise {
  period: string;
  usd: number;
}

/** An automation has had every slot up to `since`, under the schedule that `terms` spells. */
export interface Schedule {
  automation: string;
  terms: string;
  since: number;
}

/** A notice that has yet to go out. `link` is an address, or a path in the web app. */
export interface Notice {
  /** A new id, a dot, and the key of the service that has yet to get it. */
  id: string;
  title: string;
  link: string;
  needsYou: boolean;
}

export interface Schema extends MemorySchema {
  events: EventScope & { seq: Generated<number>; at: number; type: keyof EventData; data: EventData[keyof EventData] };
  inbox: Omit<Mail, 'id'> & { id: Generated<number> };
  conversations: Conversation;
  requests: Request;
  runs: Run;
  approvals: Approval;
  changes: Change;

  tasks: Task;
  teams: Team;
  members: Member;
  notes: TeamNote;
  jobs: Job;
  projects: ProjectRecord;
  spend: Spend;
  raises: Raise;
  branches: Branch;
  contests: Contest;
  automationRuns: AutomationRun;
  schedules: Schedule;
  notices: Notice;
}

export type Db = Kysely<Schema>;

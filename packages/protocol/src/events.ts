import type { Approval } from './approvals.ts';
import type { AutomationRun } from './automations.ts';
import type { Branch } from './branches.ts';
import type { Change, GateResult } from './changes.ts';
import type { Contest } from './opinions.ts';
import type { Conversation, Request, Run } from './records.ts';
import type { Member, Task, Team, TeamNote } from './teams.ts';
import type { Entry } from './transcript.ts';

/** A record's event carries its whole new state. */
export interface EventData {
  entry: Entry;
  /** The conversation's inbox has new mail. */
  mail: { id: number };
  conversation: Conversation;
  request: Request;
  run: Run;
  approval: Approval;
  change: Change;
  branch: Branch;
  /** Cadre has opened one. */
  'pull-request': { project: string; number: number; title: string; url: string };
  contest: Contest;
  automation: AutomationRun;
  /** A run of the gate began (no result yet) or ended. */
  gate: { id: string; changeIds: string[]; result: GateResult | null };

  task: Task;
  team: Team;
  member: Member;
  note: TeamNote;
  /** Background work was queued or has ended. */
  job: { id: string; kind: string; status: 'queued' | 'done' | 'failed'; outcome: string | null };
}

export interface EventScope {
  conversationId: string;
  requestId: string | null;
  runId: string | null;
}

export type StoredEvent = {
  [Type in keyof EventData]: EventScope & { seq: number; at: number; type: Type; data: EventData[Type] };
}[keyof EventData];

/** Streamed while a model answers, and never stored. `retry` voids the deltas so far. */
export type LiveEvent =
  | { type: 'delta'; conversationId: string; data: { channel: 'text' | 'reasoning'; text: string; offset: number } }
  | { type: 'retry'; conversationId: string; data: Record<string, never> };

export type CadreEvent = StoredEvent | LiveEvent;

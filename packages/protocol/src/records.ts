import * as z from 'zod';
import { Finding, Standings } from './opinions.ts';
import { Budget } from './setup.ts';
import { EffortFit, Message, Usage } from './transcript.ts';
import { EFFORTS, MODES } from './vocabulary.ts';

export const Failure = z.object({ code: z.string(), message: z.string() });
export type Failure = z.infer<typeof Failure>;

export const Conversation = z.object({
  id: z.string(),
  kind: z.enum(['home', 'chat', 'specialist', 'sub', 'card', 'member', 'reviewer', 'attempt']),
  agentId: z.string(),
  /** A member's title is its name in the team. */
  title: z.string(),
  project: z.string(),
  /** The root of the project's working tree, or the project itself outside git. */
  checkout: z.string(),
  parentId: z.string().nullable(),
  /** The branch that its work lands on, in place of the checkout. */
  branch: z.string().nullable(),
  /** The parent's tool call that started it. */
  parentCallId: z.string().nullable(),
  rootId: z.string(),

  mode: z.enum(MODES),
  delegate: z.boolean(),
  /** Chosen for this conversation; beats the agent's own. */
  pickedModel: z.string().nullable(),
  pickedEffort: z.enum(EFFORTS).nullable(),
  /** Inherited, or fixed at the first run; yields to the agent's own. */
  storedModel: z.string().nullable(),
  inheritedEffort: z.enum(EFFORTS).nullable(),
  /** Its latest request. */
  requestId: z.string().nullable(),
  /** All that was said in it is gone. The record stays for the work that it did. */
  isDeleted: z.boolean(),
  createdAt: z.number(),
  updatedAt: z.number(),
});
export type Conversation = z.infer<typeof Conversation>;

export const Request = z.object({
  id: z.string(),
  conversationId: z.string(),
  checkout: z.string(),
  /** The start of the message that began it. */
  title: z.string(),
  /** The process that last took it up. */
  pid: z.number(),
  settled: z.boolean(),
  /** Why no more of it may run. */
  halted: z.enum(['stopped', 'budget']).nullable(),
  error: Failure.nullable(),
  approveAll: z.boolean(),
  skipGate: z.boolean(),
  /** It runs a card of the user's own, which Stop in a chat leaves alone. */
  isCard: z.boolean(),
  /** Nobody in it may write or run a command until the user has approved a plan. */
  needsPlan: z.boolean(),
  /** Its branch is pushed when its work has ended: for a new pull request (as an `offer`, once the user approves), or only to an open one. */
  publishes: z.enum(['pull-request', 'offer', 'commits', 'answer']).nullable(),
  /** How many runs it has had, counting each time that mail kept one from ending. */
  runs: z.number(),
  /** Limits that the user raised for this request alone. */
  raisedBudget: z.record(z.string(), z.number()),
  /** The model that automatic routing chose. */
  routedModel: z.string().nullable(),
  createdAt: z.number(),
});
export type Request = z.infer<typeof Request>;

/** Why a request does not go on, though it could. Resuming `conversationId` goes on from the same step. */
export const Halt = z.object({
  requestId: z.string(),
  conversationId: z.string(),
  /** The request's. */
  title: z.string(),
  error: Failure,
  /** The budgets that resuming raises. None if there is room again. */
  raises: z.array(z.object({ name: Budget.keyof(), spent: z.number(), from: z.number(), to: z.number() })),
});
export type Halt = z.infer<typeof Halt>;

/** What a model call, a command or a gate waits for. */
export const Wait = z.object({
  /** A sentence that names the provider or the workers' queue. */
  reason: z.string(),
  isForWorkers: z.boolean().optional(),
  /** When it is tried again or given up, if that is known. */
  until: z.number().nullable(),
});
export type Wait = z.infer<typeof Wait>;

/** A message that waits in a conversation's inbox. */
export const Mail = z.object({
  id: z.number(),
  conversationId: z.string(),
  requestId: z.string(),
  /** `frozen` mail wakes its reader once the budget is raised. `quiet` mail never does; the next run reads both. */
  state: z.enum(['waking', 'frozen', 'quiet']),
  message: Message,
});
export type Mail = z.infer<typeof Mail>;

export const Run = z.object({
  id: z.string(),
  conversationId: z.string(),
  requestId: z.string(),
  agent: z.string(),
  status: z.enum(['running', 'stopping', 'completed', 'failed', 'interrupted']),
  provider: z.string().nullable(),
  model: z.string().nullable(),
  effort: EffortFit,
  notes: z.array(z.string()),
  /** What else than the user has stopped it: the stop of a conversation above it, or a hook. */
  stoppedBy: z.enum(['parent', 'hook']).nullable(),
  wait: Wait.nullable(),
  /** Its final reply. */
  text: z.string(),
  error: Failure.nullable(),
  startedAt: z.number(),
  endedAt: z.number().nullable(),
});
export type Run = z.infer<typeof Run>;

export const Status = z.enum(['running', 'completed', 'partial', 'failed', 'interrupted', 'needs_approval']);
export type Status = z.infer<typeof Status>;

export const Report = z.object({
  status: Status,
  conversationId: z.string(),
  requestId: z.string().nullable(),
  text: z.string(),
  error: Failure.optional(),
  branch: z.string().optional(),
  pullRequest: z.object({ number: z.number(), url: z.string() }).optional(),
  runs: z.array(
    Run.pick({ conversationId: true, agent: true, provider: true, model: true, effort: true, notes: true }).extend({
      parentConversationId: z.string().nullable(),
      status: Status,
      error: Failure.optional(),
    }),
  ),
  changes: z.array(
    z.object({
      id: z.string(),
      agent: z.string(),
      status: z.string(),
      files: z.array(z.string()),
      ref: z.string().optional(),
      commit: z.string().optional(),
      reason: z.string().optional(),
      notes: z.array(z.string()).optional(),
      /** Of its latest reviews. */
      findings: z.array(Finding.extend({ agent: z.string() })).optional(),
    }),
  ),
  contests: z.array(Standings.pick({ reason: true, attempts: true })).optional(),
  approvals: z.array(z.object({ id: z.string(), agent: z.string(), summary: z.string() })),
  usage: Usage,
});
export type Report = z.infer<typeof Report>;

import * as z from 'zod';
import { Answer, Approval } from '../approvals.ts';
import { LineComment } from '../branches.ts';
import { Change, GateResult } from '../changes.ts';
import { Attempts, Standings } from '../opinions.ts';
import { Conversation, Halt, Mail, Report, Request, Run, Wait } from '../records.ts';
import { Budget } from '../setup.ts';
import { Member, Task, Team, TeamNote } from '../teams.ts';
import { Attachment, StoredEntry, Usage } from '../transcript.ts';
import { EFFORTS, MODES } from '../vocabulary.ts';
import { count, done, maybeInProject, path, type Route } from './route.ts';

const ConversationOptions = z.strictObject({
  mode: z.enum(MODES).optional(),
  effort: z.enum(EFFORTS).nullish(),
  /** `provider/model`, or `auto`. */
  model: z.string().max(500).nullish(),
  delegate: z.boolean().optional(),
  title: z.string().max(200).optional(),
});
export type ConversationOptions = z.infer<typeof ConversationOptions>;

const ConversationSummary = Conversation.extend({
  state: z.enum(['idle', 'running', 'needs_approval']),
  /** Its latest request if that has failed, or else the latest that a budget has stopped. */
  halt: Halt.nullable(),
  /** What it waits for, or a conversation below it. */
  wait: Wait.nullable(),
});
export type ConversationSummary = z.infer<typeof ConversationSummary>;

/** The latest message that holds what was searched for. It may be in a conversation below the one that was found. */
const Match = z.object({ conversationId: z.string(), seq: z.number(), at: z.number(), excerpt: z.string() });
export type Match = z.infer<typeof Match>;

/** A root conversation with everything under it. */
const Overview = z.object({
  conversations: z.array(ConversationSummary.extend({ usage: Usage })),
  requests: z.array(
    Request.pick({ id: true, conversationId: true, title: true, settled: true, isCard: true, createdAt: true }),
  ),
  /** Those of its requests that can be resumed. */
  halts: z.array(Halt),
  runs: z.array(Run),
  changes: z.array(Change),
  gates: z.array(
    z.object({
      id: z.string(),
      changeIds: z.array(z.string()),
      result: GateResult.nullable(),
      startedAt: z.number(),
      endedAt: z.number().nullable(),
    }),
  ),
  contests: z.array(Standings),
  teams: z.array(Team),
  members: z.array(Member),
  tasks: z.array(Task),
  notes: z.array(TeamNote),
  /** What those below the root asked the user, once it no longer waits. */
  questions: z.array(
    Approval.pick({ id: true, conversationId: true, answer: true, createdAt: true }).extend({ question: z.string() }),
  ),
  mail: z.array(
    z.object({
      seq: z.number(),
      at: z.number(),
      from: z.string(),
      toId: z.string(),
      text: z.string(),
      isRead: z.boolean(),
    }),
  ),
});
export type Overview = z.infer<typeof Overview>;

export const conversationRoutes = {
  'GET /conversations': {
    summary: 'Root conversations, latest first; `q` searches titles, messages and the names of attachments',
    query: maybeInProject.extend({ q: z.string().max(500).optional(), limit: count(50, 10_000) }),
    response: z.object({ conversations: z.array(ConversationSummary.extend({ match: Match.optional() })) }),
  },
  'POST /conversations': {
    summary: "Starts a conversation, or with `home` opens the colleague's home thread",
    body: ConversationOptions.extend({
      agentId: z.string().max(200),
      cwd: path,
      home: z.boolean().optional(),
      /** Its work lands there as commits. One that does not exist begins at `base`, or else at HEAD. */
      branch: z.string().max(200).optional(),
      base: z.string().max(200).optional(),
      /** It is given this issue as its goal at once, on a branch of its own. */
      issue: z.int().positive().optional(),
      /** It is refused if its branch could have no pull request. With `issue`, the work ends in one. */
      pr: z.boolean().optional(),
      /** With `issue`: as for a message. */
      attempts: Attempts.optional(),
    }),
    status: 201,
    response: z.object({ id: z.string() }),
  },
  'GET /conversations/:id': { summary: 'The report of its latest request', response: Report },
  'PATCH /conversations/:id': {
    summary: 'Changes its mode, model, effort or title',
    body: ConversationOptions,
    response: Conversation,
  },
  'DELETE /conversations/:id': {
    summary: 'Stops it, and deletes what was said in it and remembered from it. Its landed and held work stays',
    response: done,
  },
  'POST /conversations/:id/rewind': {
    summary: "Goes back to just before one of the user's messages, here or in a copy. Gives that message's text",
    body: z.object({
      seq: z.int(),
      fork: z.boolean().optional(),
      /** Undoes what has landed since. */
      undo: z.boolean().optional(),
    }),
    response: z.object({ id: z.string(), text: z.string() }),
  },
  'GET /conversations/:id/transcript': {
    summary: 'Its latest entries, or those before a sequence number',
    query: z.object({ before: z.coerce.number<number>().int().optional(), limit: count(100, 1000) }),
    response: z.object({
      conversation: ConversationSummary,
      entries: z.array(StoredEntry),
      hasEarlier: z.boolean(),
      /** Accepted, and not yet read by the agent. */
      inbox: z.array(Mail),
      /** What has been streamed of the reply under way. */
      streaming: z.object({ text: z.string(), reasoning: z.string() }).nullable(),
    }),
  },
  'GET /conversations/:id/overview': { summary: 'All the work under its root conversation', response: Overview },
  'POST /conversations/:id/messages': {
    summary: 'Stores a message; `/team GOAL`, `/compact` and `/clear` are commands',
    body: z.object({
      text: z.string().max(1_000_000),
      attachments: z.array(Attachment).max(20).optional(),
      skipGate: z.boolean().optional(),
      /** Nothing is changed until the user has approved a plan. */
      plan: z.boolean().optional(),
      /** On a branch: the request ends in a pull request. */
      pr: z.boolean().optional(),
      /** The message is done several times in isolation, and the best green work lands. */
      attempts: Attempts.optional(),
      /** On lines of its diff. They are sent as part of the message. */
      comments: z.array(LineComment).max(200).optional(),
    }),
    status: 202,
    response: z.object({ requestId: z.string().nullable() }),
  },
  'POST /conversations/:id/interrupt': {
    summary:
      'Stops it and all its descendants. With `requestId`, gives up that request, also if a budget has stopped it',
    query: z.object({ requestId: z.string().optional() }),
    response: done,
  },
  'POST /conversations/:id/resume': {
    summary:
      'Resumes the latest request that failed, or `requestId`, from the same step. One that a budget stopped gets these limits, or that budget once more',
    body: Budget.partial().extend({ requestId: z.string().optional() }),
    status: 202,
    response: z.object({ requestId: z.string() }),
  },

  'GET /halts': {
    summary: 'What has stopped and can be resumed, in every project, latest first',
    response: z.object({ halts: z.array(Halt.extend({ project: z.string() })) }),
  },
  'GET /approvals': { summary: 'Every waiting approval', response: z.object({ approvals: z.array(Approval) }) },
  'POST /approvals/:id': { summary: 'Answers an approval', body: Answer, response: Approval },
} as const satisfies Record<string, Route>;

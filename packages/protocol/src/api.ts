import * as z from 'zod';
import { Answer, Approval, TrustItem } from './approvals.ts';
import { Change, ChangeAction, GateResult } from './changes.ts';
import { Fact } from './facts.ts';
import { Conversation, Mail, Report, Run } from './records.ts';
import { Agent, AgentEdit, Budget, ModelInfo, ProviderEdit, ProviderPreset, Routing } from './setup.ts';
import { Member, Task, Team, TeamNote } from './teams.ts';
import { Attachment, StoredEntry, Usage } from './transcript.ts';
import { EFFORTS, MODES, PROVIDER_TYPES } from './vocabulary.ts';

const path = z.string().min(1).max(4096);
const inProject = z.object({ cwd: path });
const maybeInProject = inProject.partial();
const count = (usual: number, most: number): z.ZodDefault<z.ZodCoercedNumber<number>> =>
  z.coerce.number<number>().int().min(1).max(most).default(usual);
const done = z.object({});

const ConversationOptions = z.strictObject({
  mode: z.enum(MODES).optional(),
  effort: z.enum(EFFORTS).nullish(),
  /** `provider/model`, or `auto`. */
  model: z.string().max(500).nullish(),
  delegate: z.boolean().optional(),
  title: z.string().max(200).optional(),
});
export type ConversationOptions = z.infer<typeof ConversationOptions>;

const ConversationSummary = Conversation.extend({ state: z.enum(['idle', 'running', 'needs_approval']) });
export type ConversationSummary = z.infer<typeof ConversationSummary>;

const Project = z.object({
  path: z.string(),
  name: z.string(),
  isRepository: z.boolean(),
  /** The names of its gate's commands. */
  gate: z.array(z.string()),
  /** Offered while it has no gate, until the user accepts or declines. */
  suggestedGate: z.array(z.string()),
  trust: z.object({ trusted: z.boolean(), fingerprint: z.string(), items: z.array(TrustItem) }),
  /** The rules that the user has allowed for good. */
  allowed: z.array(z.string()),
  /** Why commands are not confined here, if they are not. */
  sandboxProblem: z.string().nullable(),
  warnings: z.array(z.string()),
  isTour: z.boolean(),
});
export type Project = z.infer<typeof Project>;

/** A root conversation with everything under it. */
const Overview = z.object({
  conversations: z.array(ConversationSummary.extend({ usage: Usage })),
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

const ProviderSummary = z.object({
  id: z.string(),
  type: z.enum(PROVIDER_TYPES),
  preset: z.string().nullable(),
  baseUrl: z.string().nullable(),
  hasKey: z.boolean(),
  enabled: z.boolean(),
  models: z.array(ModelInfo),
  /** Why its models could not be listed. */
  problem: z.string().nullable(),
});
export type ProviderSummary = z.infer<typeof ProviderSummary>;

export interface Route {
  summary: string;
  query?: z.ZodType;
  body?: z.ZodType;
  status?: 201 | 202;
  response: z.ZodType;
}

/** Every JSON route under `/api/v1`. The server, its OpenAPI document and the web client all follow this table. */
export const routes = {
  'GET /projects': {
    summary: 'The folders that have been worked in, latest first',
    response: z.object({ projects: z.array(z.object({ path: z.string(), name: z.string() })), home: z.string() }),
  },
  'GET /folders': {
    summary: "A folder's subfolders, for picking a project",
    query: z.object({ path }),
    response: z.object({
      path: z.string(),
      parent: z.string().nullable(),
      folders: z.array(z.object({ path: z.string(), name: z.string(), isRepository: z.boolean() })),
    }),
  },
  'GET /project': { summary: "A project's gate, trust and warnings", query: inProject, response: Project },
  'GET /project/files': {
    summary: 'The files of a project whose path holds a text',
    query: inProject.extend({ q: z.string().max(500).default(''), limit: count(20, 200) }),
    response: z.object({ files: z.array(z.string()) }),
  },
  'POST /project/trust': {
    summary: 'Trusts what a project would run, if it still has this fingerprint',
    body: inProject.extend({ fingerprint: z.string() }),
    response: Project,
  },
  'PUT /project/gate': {
    summary: "Saves shell lines as a project's gate; none declines the suggested one",
    body: inProject.extend({ commands: z.array(z.string().trim().min(1).max(10_000)).max(50) }),
    response: Project,
  },
  'PUT /project/allowed': {
    summary: 'Replaces the rules that are always allowed in a project',
    body: inProject.extend({ rules: z.array(z.string().max(100_000)).max(1000) }),
    response: Project,
  },
  'POST /tour': {
    summary: 'Starts the scripted tour in a generated repository',
    status: 201,
    response: z.object({ id: z.string(), project: z.string() }),
  },

  'GET /conversations': {
    summary: 'Root conversations, latest first; `q` searches titles and messages',
    query: maybeInProject.extend({ q: z.string().max(500).optional(), limit: count(50, 500) }),
    response: z.object({ conversations: z.array(ConversationSummary) }),
  },
  'POST /conversations': {
    summary: "Starts a conversation, or with `home` opens the colleague's home thread",
    body: ConversationOptions.extend({ agentId: z.string().max(200), cwd: path, home: z.boolean().optional() }),
    status: 201,
    response: z.object({ id: z.string() }),
  },
  'GET /conversations/:id': { summary: 'The report of its latest request', response: Report },
  'PATCH /conversations/:id': {
    summary: 'Changes its mode, model, effort or title',
    body: ConversationOptions,
    response: Conversation,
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
    summary: 'Stores a message; `/team GOAL` and `/clear` are commands',
    body: z.object({
      text: z.string().max(1_000_000),
      attachments: z.array(Attachment).max(20).optional(),
      skipGate: z.boolean().optional(),
      /** Nothing is changed until the user has approved a plan. */
      plan: z.boolean().optional(),
    }),
    status: 202,
    response: z.object({ requestId: z.string().nullable() }),
  },
  'POST /conversations/:id/interrupt': { summary: 'Stops it and all its descendants', response: done },
  'POST /conversations/:id/resume': {
    summary:
      'Resumes a failed request from the same step. One that a budget stopped gets these limits, or that budget once more',
    body: Budget.partial(),
    status: 202,
    response: done,
  },

  'GET /approvals': { summary: 'Every waiting approval', response: z.object({ approvals: z.array(Approval) }) },
  'POST /approvals/:id': { summary: 'Answers an approval', body: Answer, response: Approval },

  'GET /changes': {
    summary: 'Pieces of work, latest first',
    query: maybeInProject.extend({ status: Change.shape.status.optional(), limit: count(100, 1000) }),
    response: z.object({ changes: z.array(Change) }),
  },
  'GET /changes/:id': {
    summary: 'A piece of work with its unified diff',
    response: z.object({ change: Change, diff: z.string() }),
  },
  'POST /changes/:id': {
    summary: 'Lands, retries, discards, branches or undoes a piece of work',
    body: ChangeAction,
    response: z.object({ change: Change, outcome: z.string() }),
  },

  'GET /tasks': { summary: "A project's board", query: inProject, response: z.object({ tasks: z.array(Task) }) },
  'POST /tasks': {
    summary: 'Puts a card on the board; it runs once it has an agent and its dependencies have completed',
    body: inProject.extend({
      title: z.string().trim().min(1).max(200),
      brief: z.string().max(100_000),
      agentId: z.string().max(200).optional(),
      dependsOn: z.array(z.string()).max(100).optional(),
    }),
    status: 201,
    response: Task,
  },
  'PATCH /tasks/:id': {
    summary: 'Assigns a pending card, cancels an open task, or puts an ended card back to pending',
    body: z.object({ agentId: z.string().max(200).optional(), status: z.enum(['pending', 'cancelled']).optional() }),
    response: Task,
  },

  'GET /agents': {
    summary: 'The roster, and the templates that can join it',
    query: maybeInProject,
    response: z.object({ agents: z.array(Agent), templates: z.array(Agent) }),
  },
  'PUT /agents/:id': {
    summary: "Creates or edits an agent's file",
    query: maybeInProject,
    body: AgentEdit.extend({ template: z.string().optional() }),
    response: Agent,
  },
  'POST /agents/draft': {
    summary: 'Has a model draft an agent from a description; nothing is saved',
    body: z.object({ description: z.string().trim().min(1).max(10_000) }),
    response: Agent.pick({ id: true, name: true, role: true, systemPrompt: true }),
  },

  'GET /providers': {
    summary: 'Providers, their models, routing, and what can be added',
    response: z.object({
      providers: z.array(ProviderSummary),
      routing: Routing,
      /** Null while no model is configured. */
      defaultModel: z.string().nullable(),
      /** `found`: its key is in the environment, or its program on the PATH. */
      presets: z.array(ProviderPreset.extend({ found: z.boolean() })),
    }),
  },
  'PUT /providers/:id': { summary: 'Adds or edits a provider', body: ProviderEdit, response: done },
  'DELETE /providers/:id': { summary: 'Removes a provider and its stored key', response: done },
  'POST /providers/:id/test': {
    summary: 'Makes one small call to a provider',
    response: z.object({ ok: z.boolean(), message: z.string() }),
  },
  'PUT /routing': { summary: 'Sets the default provider and the tiers', body: Routing, response: done },

  'GET /usage': {
    summary: 'Spend by day, agent and model',
    query: z.object({ days: count(30, 366) }),
    response: z.object({
      rows: z.array(Usage.extend({ day: z.string(), agent: z.string(), model: z.string() })),
      todayUsd: z.number(),
      monthUsd: z.number(),
      budget: Budget,
    }),
  },
  'PUT /budget': { summary: 'Sets the budgets', body: Budget.partial(), response: done },

  'GET /memories': {
    summary: 'Facts ranked as recall ranks them, or the latest without `q`',
    query: maybeInProject.extend({
      q: z.string().max(100_000).optional(),
      conversationId: z.string().optional(),
      limit: count(50, 1000),
    }),
    response: z.object({ memories: z.array(Fact) }),
  },
  'POST /memories': {
    summary: 'Imports facts, in the order in which they were learned',
    body: z.object({ memories: z.array(z.object({ text: z.string() })).max(200_000) }),
    status: 201,
    response: z.object({ imported: z.number(), skipped: z.number() }),
  },
  'PATCH /memories/:id': { summary: 'Rewrites a fact', body: z.object({ text: z.string() }), response: Fact },
  'DELETE /memories/:id': { summary: 'Forgets a fact for good', response: done },
} as const satisfies Record<string, Route>;

export type Routes = typeof routes;
export type RouteName = keyof Routes;
export type ResponseOf<Name extends RouteName> = z.output<Routes[Name]['response']>;

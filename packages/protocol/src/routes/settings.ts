import * as z from 'zod';
import { Fact } from '../facts.ts';
import { Agent, AgentEdit, Budget, ForgeEdit, ForgeSummary } from '../setup.ts';
import { Usage } from '../transcript.ts';
import { WorkerSummary } from '../workers.ts';
import { count, done, maybeInProject, type Route } from './route.ts';

export const settingRoutes = {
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
  'DELETE /agents/:id': {
    summary: "Deletes an agent's file. Its conversations stay",
    query: maybeInProject,
    response: done,
  },
  'POST /agents/draft': {
    summary: 'Has a model draft an agent from a description; nothing is saved',
    body: z.object({ description: z.string().trim().min(1).max(10_000) }),
    response: Agent.pick({ id: true, name: true, role: true, systemPrompt: true }),
  },

  'GET /forges': { summary: 'The forges that are configured', response: z.object({ forges: z.array(ForgeSummary) }) },
  'PUT /forges/:id': {
    summary: 'Adds or edits a forge. Another host needs its token anew',
    body: ForgeEdit,
    response: done,
  },
  'DELETE /forges/:id': { summary: 'Removes a forge and its stored token', response: done },

  'GET /workers': {
    summary: 'The workers that are running, or why their queue cannot be used. With no `queue`, commands run here',
    response: z.object({
      queue: z.string().nullable(),
      problem: z.string().nullable(),
      workers: z.array(WorkerSummary),
    }),
  },

  'GET /usage': {
    summary: 'Spend by day, agent and model',
    query: z.object({ days: count(30, 366) }),
    response: z.object({
      rows: z.array(
        Usage.extend({ day: z.string(), agent: z.string(), model: z.string(), unpricedTokens: z.number() }),
      ),
      /** By model, in the contests that have been decided. */
      attempts: z.array(z.object({ model: z.string(), made: z.number(), green: z.number(), chosen: z.number() })),
      todayUsd: z.number(),
      monthUsd: z.number(),
      budget: Budget,
      /** The limits to which a resume has raised this day's and this month's. */
      raised: Budget.pick({ dailyUsd: true, monthlyUsd: true }),
      latestRequest: z.object({ usd: z.number(), runs: z.number(), unpricedTokens: z.number() }).nullable(),
    }),
  },
  'PUT /budget': { summary: 'Sets the budgets', body: Budget.partial(), response: done },

  'GET /memories': {
    summary: 'Facts ranked as recall ranks them, or without `q` the latest, less members’ briefs',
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
    maxValues: 500_000,
    status: 201,
    response: z.object({ imported: z.number(), skipped: z.number() }),
  },
  'PATCH /memories/:id': { summary: 'Rewrites a fact', body: z.object({ text: z.string() }), response: Fact },
  'DELETE /memories/:id': { summary: 'Forgets a fact for good', response: done },
} as const satisfies Record<string, Route>;

import type { Cadre } from '@cadre/core';
import { type CallToolResult, McpServer } from '@modelcontextprotocol/server';
import * as z from 'zod';
import { ProjectRequests } from './requests.ts';

const text = z.string().trim().min(1).max(1_000_000);
const agentId = z.string().max(200).optional().describe('A colleague’s id. Default: the first of list_colleagues.');
// Most clients give up on a call after a minute.
const waitSeconds = z.number().min(0).max(3600).default(45).describe('How long to wait. The work goes on afterwards.');
const READS = { readOnlyHint: true };

function asResult(value: object): CallToolResult {
  return { content: [{ type: 'text', text: JSON.stringify(value, null, 2) }] };
}

function addRequestTools(server: McpServer, requests: ProjectRequests): void {
  server.registerTool(
    'ask_colleague',
    {
      description: 'Gives a colleague a question or a job. Returns its reply, and what landed in the project’s files.',
      inputSchema: z.object({
        message: text.describe('All that it needs to know: it cannot see your conversation.'),
        agentId,
        fresh: z.boolean().default(false).describe('Start a new conversation, not its continuing home thread.'),
        plan: z.boolean().default(false).describe('Change nothing until the user has approved a plan.'),
        waitSeconds,
      }),
    },
    async ({ message, agentId, fresh, plan, waitSeconds }) =>
      asResult(await requests.waitFor(await requests.begin(message, agentId, !fresh, plan), waitSeconds)),
  );
  server.registerTool(
    'start_team',
    {
      description:
        'Has a team planned for a large goal, with a colleague as lead. It starts once the user accepts the plan.',
      inputSchema: z.object({ goal: text, agentId, waitSeconds }),
    },
    async ({ goal, agentId, waitSeconds }) =>
      asResult(await requests.waitFor(await requests.begin(`/team ${goal}`, agentId, false), waitSeconds)),
  );
  server.registerTool(
    'follow_up',
    {
      description: 'Waits for an earlier request and reports on it. With a message, first writes to its conversation.',
      inputSchema: z.object({ requestId: z.string().max(200), message: text.optional(), waitSeconds }),
    },
    async ({ requestId, message, waitSeconds }) =>
      asResult(await requests.waitFor(await requests.carryOn(requestId, message), waitSeconds)),
  );
}

function addReadingTools(server: McpServer, { agents, board }: Cadre, project: string): void {
  server.registerTool('list_colleagues', { description: 'Who can be asked, and for what.', annotations: READS }, () => {
    const colleagues = agents.roster(project).filter(({ tier, enabled }) => enabled && tier !== 'specialist');
    return asResult({ colleagues: colleagues.map(({ id, name, role }) => ({ id, name, role })) });
  });
  server.registerTool(
    'read_board',
    {
      description: 'The project’s latest cards and team tasks, with their status and results.',
      inputSchema: z.object({ limit: z.int().min(1).max(1000).default(50) }),
      annotations: READS,
    },
    async ({ limit }) => {
      const tasks = (await board.list(project)).slice(-limit);
      return asResult({
        tasks: tasks.map(({ id, title, status, agentId, member, dependsOn, blocked, result, requestId }) => {
          return { id, title, status, agentId, member, dependsOn, blocked, result, requestId };
        }),
      });
    },
  );
}

export function createServer(cadre: Cadre, project: string, version: string): McpServer {
  const instructions = `Cadre’s AI colleagues work in ${project}. They write in worktrees, and their work lands there, uncommitted, once it passes the project’s checks.`;
  const server = new McpServer({ name: 'cadre', version }, { instructions });
  addRequestTools(server, new ProjectRequests(cadre, project));
  addReadingTools(server, cadre, project);
  return server;
}

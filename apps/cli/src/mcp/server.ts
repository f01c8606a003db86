import type { Cadre } from '@cadre/core';
import { Attempts } from '@cadre/protocol';
import { McpServer } from '@modelcontextprotocol/server';
import * as z from 'zod';
import { addBranchTools, addPullRequestTools } from './branch-tools.ts';
import { agentId, asResult, READS, text, waitSeconds } from './parts.ts';
import { ProjectRequests } from './requests.ts';

const onBranch = {
  branch: z.string().max(200).optional().describe('Land the work as commits on this branch, in a new conversation.'),
  base: z.string().max(200).optional().describe('Where a new branch begins. Default: HEAD.'),
  pr: z
    .boolean()
    .optional()
    .describe('Push the branch and open a pull request when the work is done and the user approves.'),
};

const attempts = Attempts.optional().describe(
  'Do it this many times, or once on each provider/model. The best work that passes the checks lands.',
);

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
        attempts,
        ...onBranch,
        waitSeconds,
      }),
    },
    async ({ message, agentId, fresh, plan, attempts, waitSeconds, ...target }) =>
      asResult(
        await requests.waitFor(
          await requests.begin({ agent: agentId, new: fresh, ...target }, message, { plan, attempts }),
          waitSeconds,
        ),
      ),
  );
  server.registerTool(
    'start_team',
    {
      description:
        'Has a team planned for a large goal, with a colleague as lead. It starts once the user accepts the plan.',
      inputSchema: z.object({ goal: text, agentId, ...onBranch, waitSeconds }),
    },
    async ({ goal, agentId, waitSeconds, ...target }) =>
      asResult(
        await requests.waitFor(
          await requests.begin({ agent: agentId, new: true, ...target }, `/team ${goal}`),
          waitSeconds,
        ),
      ),
  );
  server.registerTool(
    'work_on_issue',
    {
      description: 'Gives a colleague an issue of the project’s forge, to solve on a branch of its own.',
      inputSchema: z.object({
        issue: z.int().positive(),
        message: text.optional(),
        agentId,
        attempts,
        ...onBranch,
        waitSeconds,
      }),
    },
    async ({ message = '', agentId, attempts, waitSeconds, ...target }) =>
      asResult(
        await requests.waitFor(await requests.begin({ agent: agentId, ...target }, message, { attempts }), waitSeconds),
      ),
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
  const instructions = `Cadre’s AI colleagues work in ${project}. They write in worktrees, and their work lands there, uncommitted, or as commits on a branch, once it passes the project’s checks.`;
  const server = new McpServer({ name: 'cadre', version }, { instructions });
  const requests = new ProjectRequests(cadre, project);
  addRequestTools(server, requests);
  addReadingTools(server, cadre, project);
  addBranchTools(server, cadre, project, requests);
  addPullRequestTools(server, cadre, project, requests);
  return server;
}

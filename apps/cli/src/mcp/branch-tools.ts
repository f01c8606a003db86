import type { Cadre } from '@cadre/core';
import { PullRequestText } from '@cadre/protocol';
import type { McpServer } from '@modelcontextprotocol/server';
import * as z from 'zod';
import { findBranch } from '../terminal/branches.ts';
import { sendComments } from '../terminal/comments.ts';
import { agentId, asResult, READS, text, waitSeconds } from './parts.ts';
import type { ProjectRequests } from './requests.ts';

const name = z.string().max(200).describe('As list_branches has it.');

export function addBranchTools(server: McpServer, cadre: Cadre, cwd: string, requests: ProjectRequests): void {
  server.registerTool(
    'list_branches',
    { description: 'The branches that Cadre works on, with their gate, CI and review state.', annotations: READS },
    async () => asResult({ branches: await cadre.branches.list({ cwd }) }),
  );
  server.registerTool(
    'show_branch',
    { description: 'A branch’s commits and its whole diff.', inputSchema: z.object({ name }), annotations: READS },
    async ({ name }) => {
      const { changes: _, ...shown } = await cadre.branches.show((await findBranch(cadre, cwd, name)).id);
      return asResult(shown);
    },
  );
  server.registerTool(
    'act_on_branch',
    {
      description:
        'pull-request: pushes it, and opens one, once the user approves, unless one is open. update: brings its base in. apply: lands its work in the checkout. forget: stops listing and watching it.',
      inputSchema: PullRequestText.extend({
        name,
        action: z.enum(['pull-request', 'update', 'apply', 'forget']),
        waitSeconds,
      }),
    },
    async ({ name, action, waitSeconds, ...wording }) => {
      const { id } = await findBranch(cadre, cwd, name);
      if (action === 'forget') return cadre.branches.forget(id).then(() => asResult({ forgotten: name }));
      const { requestId, outcome } = await cadre.branches.act(id, { action, ...wording, asksToPush: true });
      return asResult({ outcome, ...(await requests.waitFor(requestId, waitSeconds)) });
    },
  );
  server.registerTool(
    'comment_on_branch',
    {
      description: 'Sends comments to a branch’s writer as one message, and reports on what it does.',
      inputSchema: z.object({
        name,
        comments: z
          .array(text.max(100_000))
          .min(1)
          .max(200)
          .describe('Each is "PATH:LINE TEXT" (PATH:-LINE for a removed line), or a remark on the whole.'),
        waitSeconds,
      }),
    },
    async ({ name, comments, waitSeconds }) => {
      const requestId = await sendComments(cadre, await findBranch(cadre, cwd, name), comments);
      return asResult(await requests.waitFor(requestId, waitSeconds));
    },
  );
}

export function addPullRequestTools(server: McpServer, cadre: Cadre, cwd: string, requests: ProjectRequests): void {
  server.registerTool(
    'take_up_pull_request',
    {
      description: 'Has a colleague look after an existing pull request, on its branch.',
      inputSchema: z.object({ number: z.int().positive(), agentId }),
    },
    async ({ number, agentId }) => asResult(await cadre.pullRequests.takeUp({ cwd, number, agentId })),
  );
  server.registerTool(
    'sync_pull_requests',
    {
      description: 'Looks for failed checks, reviews and conflicts on open pull requests, and reports on their repair.',
      inputSchema: z.object({ waitSeconds }),
    },
    async ({ waitSeconds }) => {
      const { requestIds, ...rest } = await cadre.pullRequests.sync({ cwd });
      const repairs = await Promise.all(requestIds.map((requestId) => requests.waitFor(requestId, waitSeconds)));
      return asResult({ repairs, ...rest });
    },
  );
}

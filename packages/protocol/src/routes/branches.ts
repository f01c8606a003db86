import * as z from 'zod';
import { Branch, BranchAction, BranchSummary } from '../branches.ts';
import { Change } from '../changes.ts';
import { done, inProject, maybeInProject, type Route } from './route.ts';

export const branchRoutes = {
  'GET /branches': {
    summary: 'The branches that Cadre works on, latest first',
    query: maybeInProject,
    response: z.object({ branches: z.array(BranchSummary) }),
  },
  'GET /branches/choices': {
    summary: "A project's git branches, and a free name for one that does the task in `title`",
    query: inProject.extend({ title: z.string().max(1000).default('') }),
    response: z.object({ names: z.array(z.string()), current: z.string().nullable(), suggested: z.string() }),
  },
  'GET /branches/:id': {
    summary: 'A branch with its commits, and its whole diff against its base',
    response: z.object({
      branch: BranchSummary,
      commits: z.array(z.object({ id: z.string(), subject: z.string(), author: z.string(), at: z.number() })),
      diff: z.string(),
      /** How many commits of its base it lacks, as last fetched. */
      behind: z.number(),
      /** How many of its commits its pull request lacks. */
      unpushed: z.number(),
      changes: z.array(Change),
    }),
  },
  'POST /branches/:id': {
    summary: 'Opens its pull request or pushes to it, updates it from its base, or applies its work to the checkout',
    body: BranchAction,
    response: z.object({ requestId: z.string(), outcome: z.string() }),
  },
  'DELETE /branches/:id': {
    summary: 'Stops listing and watching a branch. The git branch and its pull request stay',
    response: done,
  },
  'POST /pull-requests': {
    summary: 'Takes up an existing pull request, in a new conversation on its branch',
    body: inProject.extend({ number: z.int().positive(), agentId: z.string().max(200).optional() }),
    status: 201,
    response: Branch,
  },
  'POST /pull-requests/sync': {
    summary: 'Looks at the open pull requests now. Gives the requests that this sets off',
    body: maybeInProject,
    response: z.object({ requestIds: z.array(z.string()), waiting: z.array(z.int()), problems: z.array(z.string()) }),
  },
} as const satisfies Record<string, Route>;

import * as z from 'zod';
import { TrustItem } from '../approvals.ts';
import { GateTrial } from '../changes.ts';
import { count, done, inProject, path, type Route } from './route.ts';

const GateCheck = z.object({
  /** Changes with anything in it, so that an edit never meets another check than the one shown. */
  id: z.string(),
  name: z.string(),
  /** What it runs, as a shell line. */
  line: z.string(),
  timeoutMs: z.number(),
  paths: z.array(z.string()).optional(),
  retries: z.number(),
  local: z.boolean().optional(),
  sandbox: z.boolean(),
});
export type GateCheck = z.infer<typeof GateCheck>;

const landing = z.enum(['auto', 'review']);
const shellLine = z.string().trim().min(1).max(10_000);

const Project = z.object({
  path: z.string(),
  name: z.string(),
  isRepository: z.boolean(),
  gate: z.array(GateCheck),
  landing,
  reviewers: z.array(z.string()),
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

export const projectRoutes = {
  'GET /projects': {
    summary: 'The folders that have been worked in, latest first',
    response: z.object({
      projects: z.array(z.object({ path: z.string(), name: z.string() })),
      home: z.string(),
      startedIn: z.string().nullable().describe('The repository in which the server was started'),
    }),
  },
  'GET /folders': {
    summary: "A folder's subfolders, for picking a project. For a half-typed name, those that match it",
    query: z.object({ path }),
    response: z.object({
      path: z.string(),
      parent: z.string().nullable(),
      /** The typed path is no folder, and `path` is the one above it. */
      isPartial: z.boolean(),
      folders: z.array(z.object({ path: z.string(), name: z.string(), isRepository: z.boolean() })),
    }),
  },
  'GET /project': { summary: "A project's gate, trust and warnings", query: inProject, response: Project },
  'DELETE /project': {
    summary: "Takes a project off the list, with its trust and rules. No file is touched, except the tour's sample",
    body: inProject.extend({ withConversations: z.boolean().default(false) }),
    response: done,
  },
  'GET /project/files': {
    summary: 'The files of a project whose path holds a text',
    query: inProject.extend({ q: z.string().max(500).default(''), limit: count(20, 200) }),
    response: z.object({ files: z.array(z.string()) }),
  },
  'GET /project/commands': {
    summary: "The slash commands from the user's and the project's files, which a message may begin with",
    query: inProject,
    response: z.object({
      commands: z.array(z.object({ name: z.string(), description: z.string(), argumentHint: z.string().optional() })),
    }),
  },
  'POST /project/trust': {
    summary: 'Trusts what a project would run, if it still has this fingerprint',
    body: inProject.extend({ fingerprint: z.string() }),
    response: Project,
  },
  'DELETE /project/trust': { summary: 'Takes back all trust in a project', body: inProject, response: Project },
  'PUT /project/gate': {
    summary: "Adds to a project's gate the shell lines that it lacks; none declines the suggested one",
    body: inProject.extend({ commands: z.array(shellLine).max(50) }),
    response: Project,
  },
  'PATCH /project/gate': {
    summary: 'Gives one check another shell line, and keeps its options; null removes it',
    body: inProject.extend({ checkId: z.string().max(100), line: shellLine.nullable() }),
    response: Project,
  },
  'POST /project/gate/trial': {
    summary:
      "Runs a project's gate on its files as they are, in a new worktree and, if it fails there, in the checkout. It stops if the client leaves",
    body: inProject,
    response: GateTrial,
  },
  'PUT /project/landing': {
    summary: "Sets whether green work waits for the user's review",
    body: inProject.extend({ landing }),
    response: Project,
  },
  'PUT /project/reviewers': {
    summary: 'Sets the agents that read green work before it lands',
    body: inProject.extend({ reviewers: z.array(z.string().max(200)).max(100) }),
    response: Project,
  },
  'DELETE /project/allowed': {
    summary: 'Removes one of the rules that are always allowed in a project',
    body: inProject.extend({ rule: z.string() }),
    response: Project,
  },
  'POST /tour': {
    summary: 'Starts the scripted tour, on a new branch of a generated repository',
    status: 201,
    response: z.object({ id: z.string(), project: z.string(), branch: z.string() }),
  },
} as const satisfies Record<string, Route>;

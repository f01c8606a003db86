import * as z from 'zod';
import { TrustItem } from '../approvals.ts';
import { count, inProject, path, type Route } from './route.ts';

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

export const projectRoutes = {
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
} as const satisfies Record<string, Route>;

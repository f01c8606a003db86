import * as z from 'zod';
import type { Risk } from './permission.ts';
import { defineTool, type Kit, unsaid } from './tool.ts';

async function assessReading({ path }: { path?: string }, { workspace }: Pick<Kit, 'workspace'>): Promise<Risk> {
  const { relative, sensitive } = (await workspace.files()).locate(path ?? '.', 'read');
  return { subject: relative, why: sensitive ? 'It may hold secrets, which would be sent to the model.' : undefined };
}

export const READING_TOOLS = [
  defineTool({
    name: 'read_file',
    description: 'Read a file, image or PDF; or `limit` lines from line `offset`.',
    args: () => ({
      path: z.string(),
      offset: z.int().min(0).optional(),
      limit: z.int().positive().optional(),
      numbered: z.boolean().optional(),
      column: z.int().min(0).optional(),
    }),
    order: 'reading',
    needs: ['workspace'],
    assess: assessReading,
    run: async (args, { workspace }, { room }) => (await workspace.files()).read({ ...args, room }),
  }),
  defineTool({
    name: 'grep',
    description: 'Search file contents with a ripgrep regex.',
    args: () => ({
      pattern: z.string().min(1),
      path: z.string().optional(),
      glob: z.string().optional(),
      context: z.int().min(0).optional(),
      ignoreCase: z.boolean().optional(),
      literal: z.boolean().optional(),
      filesOnly: z.boolean().optional(),
      before: unsaid(z.int().min(0)),
      after: unsaid(z.int().min(0)),
      limit: unsaid(z.int().min(0)),
      offset: unsaid(z.int().min(0)),
      count: unsaid(z.boolean()),
      multiline: unsaid(z.boolean()),
      type: unsaid(z.string()),
    }),
    adapt({ output_mode: mode, ...rest }) {
      if (mode === 'files_with_matches') return { filesOnly: true, ...rest };
      return mode === 'count'
        ? { count: true, ...rest }
        : { ...rest, ...(mode !== 'content' && { output_mode: mode ?? null }) };
    },
    order: 'reading',
    needs: ['workspace', 'actor'],
    assess: assessReading,
    run: async (args, { workspace, actor }) => (await workspace.files()).grep(args, actor.signal),
  }),
  defineTool({
    name: 'glob',
    description: 'List the files that match a pattern such as src/**/*.ts.',
    args: () => ({ pattern: z.string().min(1), path: z.string().optional() }),
    order: 'reading',
    needs: ['workspace', 'actor'],
    run: async (args, { workspace, actor }) => (await workspace.files()).glob(args, actor.signal),
  }),
  defineTool({
    name: 'git_status',
    description: 'Show the branch and the changed files.',
    args: () => ({}),
    order: 'reading',
    needs: ['workspace', 'actor'],
    run: async (_, { workspace, actor }) => (await workspace.files()).gitStatus(actor.signal),
  }),
  defineTool({
    name: 'git_diff',
    description: 'Show uncommitted changes, or all changes since the revision `base`.',
    args: () => ({ base: z.string().optional(), path: z.string().optional() }),
    order: 'reading',
    needs: ['workspace', 'actor'],
    run: async (args, { workspace, actor }) => (await workspace.files()).gitDiff(args, actor.signal),
  }),
  defineTool({
    name: 'git_log',
    description: 'List recent commits, or those in a range such as main..HEAD.',
    args: () => ({ range: z.string().optional(), path: z.string().optional(), limit: unsaid(z.int().positive()) }),
    order: 'reading',
    needs: ['workspace', 'actor'],
    run: async (args, { workspace, actor }) => (await workspace.files()).gitLog(args, actor.signal),
  }),
];

import { CadreError } from '@cadre/protocol';
import { type FileChange, type Files, SECRET_MASK } from '@cadre/workspace';
import * as z from 'zod';
import type { Risk } from '../safety/permission.ts';
import { type Call, defineTool } from './tool.ts';

async function assessReading({ path }: { path?: string }, { run }: Call): Promise<Risk> {
  const { relative, sensitive } = (await run.workbench.files()).locate(path ?? '.', 'read');
  return { subject: relative, why: sensitive ? 'It may hold secrets, which would be sent to the model.' : undefined };
}

async function assessWriting({ path }: { path: string }, { run }: Call): Promise<Risk> {
  return { subject: (await run.workbench.files()).locate(path, 'write').relative };
}

/** The new content's fingerprint is stored first, so that after a crash a change is neither lost nor made twice. */
async function changeFile(path: string, call: Call, plan: (files: Files) => Promise<FileChange>): Promise<string> {
  const { workbench } = call.run;
  const { relative } = (await workbench.files()).locate(path, 'write');
  return workbench.change({ path: relative }, async () => {
    const files = await workbench.files();
    if (call.mark && (await files.holds(path, call.mark))) return `Changed ${relative}.`;
    const change = await plan(files);
    await call.begin(change.fingerprint);
    await change.apply();
    return change.summary;
  });
}

/** A key is masked in what the model reads, so writing that text back would replace the key with its mask. */
async function requireNoMaskCopied(
  { path, content }: { path: string; content: string },
  files: Files,
  { run }: Call,
): Promise<void> {
  const before = content.includes(SECRET_MASK) ? await files.read({ path }).catch(() => '') : '';
  if (run.services.shell.mask(before) === before) return;
  throw new CadreError(
    'invalid-input',
    `${SECRET_MASK} hides a value in ${path} that this would overwrite. Change the rest with edit_file.`,
  );
}

export const FILE_TOOLS = [
  defineTool({
    name: 'read_file',
    description: 'Read a file, or `limit` lines from line `offset`.',
    args: () => ({ path: z.string(), offset: z.int().min(0).optional(), limit: z.int().positive().optional() }),
    assess: assessReading,
    run: async (args, { run }) => (await run.workbench.files()).read(args),
  }),
  defineTool({
    name: 'grep',
    description: 'Search file contents with a ripgrep regex.',
    args: () => ({ pattern: z.string().min(1), path: z.string().optional(), glob: z.string().optional() }),
    assess: assessReading,
    run: async (args, { run }) => (await run.workbench.files()).grep(args, run.signal),
  }),
  defineTool({
    name: 'glob',
    description: 'List the files that match a pattern such as src/**/*.ts.',
    args: () => ({ pattern: z.string().min(1) }),
    run: async (args, { run }) => (await run.workbench.files()).glob(args, run.signal),
  }),
  defineTool({
    name: 'git_status',
    description: 'Show the branch and the changed files.',
    args: () => ({}),
    run: async (_, { run }) => (await run.workbench.files()).gitStatus(run.signal),
  }),
  defineTool({
    name: 'git_diff',
    description: 'Show uncommitted changes, or all changes since the revision `base`.',
    args: () => ({ base: z.string().optional(), path: z.string().optional() }),
    run: async (args, { run }) => (await run.workbench.files()).gitDiff(args, run.signal),
  }),
  defineTool({
    name: 'git_log',
    description: 'List recent commits, or those in a range such as main..HEAD.',
    args: () => ({ range: z.string().optional(), path: z.string().optional() }),
    run: async (args, { run }) => (await run.workbench.files()).gitLog(args, run.signal),
  }),
  defineTool({
    name: 'write_file',
    description: 'Create a file or replace its whole content.',
    args: () => ({ path: z.string().min(1), content: z.string() }),
    writes: true,
    assess: assessWriting,
    run: (args, call) =>
      changeFile(args.path, call, async (files) => {
        await requireNoMaskCopied(args, files, call);
        return files.planWrite(args);
      }),
  }),
  defineTool({
    name: 'edit_file',
    description: 'Replace exact text in a file. `oldString` must occur once, unless `replaceAll`.',
    args: () => ({
      path: z.string().min(1),
      oldString: z.string(),
      newString: z.string(),
      replaceAll: z.boolean().optional(),
    }),
    writes: true,
    assess: assessWriting,
    run: (args, call) => changeFile(args.path, call, (files) => files.planEdit(args)),
  }),
];

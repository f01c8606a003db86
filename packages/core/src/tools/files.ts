import { existsSync } from 'node:fs';
import { CadreError, SECRET_MASK } from '@cadre/protocol';
import type { FileChange, Files } from '@cadre/workspace';
import * as z from 'zod';
import type { Call, Result } from '../agent/parts.ts';
import type { Machine } from '../changes/sandbox.ts';
import type { Workspace } from '../changes/workspace.ts';
import type { Risk } from './permission.ts';
import { defineTool, type Kit } from './tool.ts';

type InWorkspace = Pick<Kit, 'workspace'>;

async function assessReading({ path }: { path?: string }, { workspace }: InWorkspace): Promise<Risk> {
  const { relative, sensitive } = (await workspace.files()).locate(path ?? '.', 'read');
  return { subject: relative, why: sensitive ? 'It may hold secrets, which would be sent to the model.' : undefined };
}

async function assessWriting({ path }: { path: string }, { workspace }: InWorkspace): Promise<Risk> {
  const { relative, sensitive, source } = (await workspace.files()).locate(path, 'write');
  return {
    subject: relative,
    why: sensitive && existsSync(source) ? 'It may hold secrets, which this would overwrite.' : undefined,
  };
}

/** The new content's fingerprint is stored first, so that after a crash a change is neither lost nor made twice. */
async function changeFile(
  path: string,
  workspace: Workspace,
  call: Call,
  plan: (files: Files) => Promise<FileChange>,
): Promise<Result> {
  const files = await workspace.filesToChange();
  if (call.mark && (await files.holds(path, call.mark))) return `Changed ${files.locate(path, 'write').relative}.`;
  const { relative, fingerprint, versions, summary, apply } = await plan(files);
  await workspace.willWrite(relative);
  await call.begin(fingerprint);
  await apply();
  const isKnown = versions.before !== undefined && call.lastSeen(relative) === versions.before;
  return { text: summary, ...(isKnown && { seen: { path: relative, fingerprint: versions.after } }) };
}

/** A whole file is not written over what the model has not seen: a later edit, or a secret behind its mask. */
async function planWholeFile(
  args: { path: string; content: string },
  files: Files,
  { shell }: Machine,
  call: Call,
): Promise<FileChange> {
  const change = await files.planWrite(args);
  const { relative, versions } = change;
  const seen = call.lastSeen(relative);
  if (seen && versions.before && seen !== versions.before && versions.before !== versions.after) {
    throw new CadreError(
      'invalid-input',
      `${relative} has changed since you read it. Read it again, or use edit_file.`,
    );
  }
  const before = versions.before && args.content.includes(SECRET_MASK) ? await files.read(args) : '';
  if (shell.secrets.mask(before) === before) return change;
  throw new CadreError(
    'invalid-input',
    `${SECRET_MASK} hides a value in ${relative} that this would overwrite. Change the rest with edit_file.`,
  );
}

export const FILE_TOOLS = [
  defineTool({
    name: 'read_file',
    description: 'Read a file, or `limit` lines from line `offset`.',
    args: () => ({ path: z.string(), offset: z.int().min(0).optional(), limit: z.int().positive().optional() }),
    needs: ['workspace'],
    assess: assessReading,
    async run(args, { workspace }) {
      const files = await workspace.files();
      const fingerprint = files.version(args.path);
      const seen = fingerprint ? { path: files.locate(args.path, 'read').relative, fingerprint } : undefined;
      return { text: await files.read(args), seen };
    },
  }),
  defineTool({
    name: 'grep',
    description: 'Search file contents with a ripgrep regex.',
    args: () => ({ pattern: z.string().min(1), path: z.string().optional(), glob: z.string().optional() }),
    needs: ['workspace', 'actor'],
    assess: assessReading,
    run: async (args, { workspace, actor }) => (await workspace.files()).grep(args, actor.signal),
  }),
  defineTool({
    name: 'glob',
    description: 'List the files that match a pattern such as src/**/*.ts.',
    args: () => ({ pattern: z.string().min(1) }),
    needs: ['workspace', 'actor'],
    run: async (args, { workspace, actor }) => (await workspace.files()).glob(args, actor.signal),
  }),
  defineTool({
    name: 'git_status',
    description: 'Show the branch and the changed files.',
    args: () => ({}),
    needs: ['workspace', 'actor'],
    run: async (_, { workspace, actor }) => (await workspace.files()).gitStatus(actor.signal),
  }),
  defineTool({
    name: 'git_diff',
    description: 'Show uncommitted changes, or all changes since the revision `base`.',
    args: () => ({ base: z.string().optional(), path: z.string().optional() }),
    needs: ['workspace', 'actor'],
    run: async (args, { workspace, actor }) => (await workspace.files()).gitDiff(args, actor.signal),
  }),
  defineTool({
    name: 'git_log',
    description: 'List recent commits, or those in a range such as main..HEAD.',
    args: () => ({ range: z.string().optional(), path: z.string().optional() }),
    needs: ['workspace', 'actor'],
    run: async (args, { workspace, actor }) => (await workspace.files()).gitLog(args, actor.signal),
  }),
  defineTool({
    name: 'write_file',
    description: 'Create a file or replace its whole content.',
    args: () => ({ path: z.string().min(1), content: z.string() }),
    needs: ['workspace', 'machine'],
    writes: true,
    assess: assessWriting,
    run: (args, { workspace, machine }, call) =>
      changeFile(args.path, workspace, call, (files) => planWholeFile(args, files, machine, call)),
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
    needs: ['workspace'],
    writes: true,
    assess: assessWriting,
    run: (args, { workspace }, call) => changeFile(args.path, workspace, call, (files) => files.planEdit(args)),
  }),
];

import { existsSync } from 'node:fs';
import { CadreError, SECRET_MASK } from '@cadre/protocol';
import type { FileChange, Files } from '@cadre/workspace';
import * as z from 'zod';
import type { Call, Result } from '../agent/parts.ts';
import type { Machine } from '../changes/sandbox.ts';
import type { Workspace } from '../changes/workspace.ts';
import { understood } from './arguments.ts';
import type { Risk } from './permission.ts';
import { type Knowledge, knowledgeOf } from './seen.ts';
import { defineTool, type Kit, unsaid } from './tool.ts';

/** What an edit leaves of the knowledge of a part. */
const SOME_PART = { start: 0, end: 0, size: 1 };

const REFUSALS: Partial<Record<Knowledge, string>> = {
  outdated: 'has changed since you read it. Read it again, or use edit_file.',
  part: 'has only been read in part, and the rest would be lost. Read all of it, or use edit_file.',
};

const edit = (): { oldString: z.ZodString; newString: z.ZodString; replaceAll: z.ZodOptional<z.ZodBoolean> } => ({
  oldString: z.string(),
  newString: z.string(),
  replaceAll: z.boolean().optional(),
});

async function assessWriting({ path }: { path: string }, { workspace }: Pick<Kit, 'workspace'>): Promise<Risk> {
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
  plan: (files: Files) => Promise<FileChange & { isWhole?: boolean }>,
): Promise<Result> {
  const files = await workspace.filesToChange();
  if (call.mark && (await files.holds(path, call.mark))) return `Changed ${files.locate(path, 'write').relative}.`;
  const { relative, fingerprint, versions, summary, apply, isWhole } = await plan(files);
  await workspace.willWrite(relative);
  await call.begin(fingerprint);
  await apply();
  const known = knowledgeOf(call.earlier(), relative, versions.before);
  const seen = { path: relative, fingerprint: versions.after, ...(known === 'part' && { part: SOME_PART }) };
  return { text: summary, changed: relative, ...(known !== 'outdated' && (known !== 'none' || isWhole) && { seen }) };
}

/** A whole file is not written over what the model has not seen: a later edit, an unread part, or a secret behind its mask. */
async function planWholeFile(
  args: { path: string; content: string },
  files: Files,
  { shell }: Machine,
  call: Call,
): Promise<FileChange & { isWhole: true }> {
  const change = await files.planWrite(args);
  const { relative, versions } = change;
  const refusal = REFUSALS[knowledgeOf(call.earlier('known'), relative, versions.before)];
  if (refusal && versions.before !== versions.after) throw new CadreError('invalid-input', `${relative} ${refusal}`);
  const before = versions.before && args.content.includes(SECRET_MASK) ? (await files.read(args)).text : '';
  if (shell.secrets.mask(before) === before) return { ...change, isWhole: true };
  throw new CadreError(
    'invalid-input',
    `${SECRET_MASK} hides a value in ${relative} that this would overwrite. Change the rest with edit_file.`,
  );
}

export const WRITING_TOOLS = [
  defineTool({
    name: 'write_file',
    description: 'Create a file or replace its whole content.',
    args: () => ({ path: z.string().min(1), content: z.string() }),
    order: 'writing',
    needs: ['workspace', 'machine'],
    writes: true,
    assess: assessWriting,
    run: (args, { workspace, machine }, call) =>
      changeFile(args.path, workspace, call, (files) => planWholeFile(args, files, machine, call)),
  }),
  defineTool({
    name: 'edit_file',
    description: 'Replace exact text in a file. `oldString` must occur once, unless `replaceAll`.',
    args: () => ({ path: z.string().min(1), ...edit(), furtherEdits: unsaid(z.array(z.object(edit()))) }),
    adapt({ edits: given = null, ...rest }) {
      const edits = understood(given, { type: 'array' }, []);
      return Array.isArray(edits) ? { ...rest, ...edits[0], furtherEdits: edits.slice(1) } : { ...rest, edits };
    },
    order: 'writing',
    needs: ['workspace'],
    writes: true,
    assess: assessWriting,
    run: ({ path, furtherEdits = [], ...first }, { workspace }, call) =>
      changeFile(path, workspace, call, (files) => files.planEdits(path, [first, ...furtherEdits])),
  }),
];

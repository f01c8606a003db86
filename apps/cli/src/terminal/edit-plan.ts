import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Answer, type Approval, CadreError, messageOf, Plan } from '@cadre/protocol';
import { parse, stringify } from 'yaml';
import * as z from 'zod';

/** By approval: what the user last wrote, so that a plan with a mistake is mended and not typed again. */
const drafts = new Map<string, string>();

async function inEditor(text: string, name: string, waiting: string): Promise<string> {
  const editor = process.env.VISUAL || process.env.EDITOR || 'vi';
  const folder = await mkdtemp(join(tmpdir(), 'cadre-plan-'));
  const file = join(folder, name);
  try {
    await writeFile(file, text);
    const [code] = await once(spawn('sh', ['-c', `${editor} "$1"`, 'sh', file], { stdio: 'inherit' }), 'exit');
    if (code === 0) return await readFile(file, 'utf8');
    throw new CadreError(
      'invalid-input',
      `${editor} failed, so the ${waiting} still waits. Set EDITOR to use another editor.`,
    );
  } finally {
    await rm(folder, { recursive: true });
  }
}

/** Accepts a colleague's plan, or a team's, as the user leaves it in their editor. */
export async function editPlan({ id, question }: Approval): Promise<Answer> {
  if (question.kind === 'plan') {
    const text = await inEditor(`${question.plan}\n`, 'plan.md', 'plan');
    if (!text.trim()) throw new CadreError('invalid-input', 'You left the plan empty, so it still waits.');
    return { decision: 'once', text };
  }
  const draft = await inEditor(drafts.get(id) ?? stringify('plan' in question && question.plan), 'plan.yaml', 'team');
  drafts.set(id, draft);
  try {
    return { decision: 'once', plan: Plan.parse(parse(draft)) };
  } catch (error) {
    const mistake = error instanceof z.ZodError ? z.prettifyError(error) : messageOf(error);
    throw new CadreError('invalid-input', `The plan has a mistake. Edit it again; your changes are kept.\n${mistake}`);
  }
}

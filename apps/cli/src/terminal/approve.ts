import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Cadre } from '@cadre/core';
import { type Answer, type Approval, messageOf, Plan } from '@cadre/protocol';
import { parse, stringify } from 'yaml';
import * as z from 'zod';
import { ask } from './ask.ts';
import { tell } from './output.ts';
import { describeQuestion } from './questions.ts';

function editPlan(plan: Plan): Plan {
  const folder = mkdtempSync(join(tmpdir(), 'cadre-plan-'));
  const file = join(folder, 'plan.yaml');
  try {
    writeFileSync(file, stringify(plan));
    spawnSync('sh', ['-c', `${process.env.VISUAL || process.env.EDITOR || 'vi'} "$1"`, 'sh', file], {
      stdio: 'inherit',
    });
    const { data, error } = Plan.safeParse(parse(readFileSync(file, 'utf8')));
    if (!data) throw new Error(z.prettifyError(error));
    return data;
  } finally {
    rmSync(folder, { recursive: true });
  }
}

async function readAnswer({ question }: Approval, signal: AbortSignal): Promise<Answer | undefined> {
  const extra = { tool: ', [a]lways in this project', team: ', [e]dit and accept' }[question.kind as string] ?? '';
  for (;;) {
    const line = await ask(`[y]es${extra}, or [n]o with a reason if you like:`, signal);
    if (line === undefined) return undefined;
    if (/^y(es)?$/i.test(line)) return { decision: 'once' };
    if (/^a(lways)?$/i.test(line) && question.kind === 'tool') return { decision: 'always' };
    if (/^e(dit)?$/i.test(line) && question.kind === 'team') return { decision: 'once', plan: editPlan(question.plan) };
    const denial = /^no?\b[\s,:]*(.*)$/i.exec(line);
    if (denial) return { decision: 'deny', reason: denial[1] };
  }
}

/** Puts an approval to the user. False when they leave it waiting. */
export async function promptFor(cadre: Cadre, approval: Approval): Promise<boolean> {
  const { id, agent, question } = approval;
  const decidedElsewhere = new AbortController();
  const unsubscribe = cadre.subscribe(
    (event) => event.type === 'approval' && event.data.id === id && decidedElsewhere.abort(),
  );
  tell(`\n${describeQuestion(agent, question)}`, 'yellow');
  try {
    if (question.kind === 'landing') tell((await cadre.changes.show(question.changeId)).diff);
    const answer = await readAnswer(approval, decidedElsewhere.signal);
    if (answer) await cadre.approvals.answer(id, answer);
    return decidedElsewhere.signal.aborted;
  } catch (error) {
    tell(messageOf(error), 'red');
    return true;
  } finally {
    unsubscribe();
  }
}

// Measures a real model on ten small tasks: `npm run eval -- --model provider/model`. It spends real money.
import { cpSync, existsSync, mkdtempSync, rmSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { attempt, type Score } from './attempt.ts';
import { TASKS } from './tasks.ts';

const { model } = parseArgs({ options: { model: { type: 'string' } } }).values;
if (!model) {
  console.error('Say which model: npm run eval -- --model provider/model');
  process.exit(2);
}

/** A home with the user's providers and the shipped agents, so that neither their memory nor their history is touched. */
function scratchHome(): string {
  const [theirs, scratch] = [
    process.env.CADRE_HOME ?? join(homedir(), '.cadre'),
    mkdtempSync(join(tmpdir(), 'cadre-eval-home-')),
  ];
  for (const name of ['config.yaml', 'config.yml', 'keys'].filter((entry) => existsSync(join(theirs, entry)))) {
    cpSync(join(theirs, name), join(scratch, name), { recursive: true });
  }
  return scratch;
}

const scores: Record<string, Score> = {};
for (const task of TASKS) {
  const [home, state] = [scratchHome(), mkdtempSync(join(tmpdir(), 'cadre-eval-state-'))];
  try {
    const score = await attempt(task, model, { ...process.env, CADRE_HOME: home, XDG_STATE_HOME: state });
    scores[task.name] = score;
    console.error(`${task.name}: ${score.verdict}`);
  } finally {
    for (const folder of [home, state]) rmSync(folder, { recursive: true, force: true });
  }
}

const all = Object.values(scores);
const sum = (field: 'seconds' | 'usd'): number => all.reduce((total, score) => total + score[field], 0);
console.table(scores);
console.log(
  `${model}: ${all.filter(({ verdict }) => verdict === 'passed').length} of ${all.length}, in ${Math.round(sum('seconds'))} s, for $${sum('usd').toFixed(2)}`,
);

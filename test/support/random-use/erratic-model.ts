import type { ModelCall, ScriptedReply } from '@cadre/testkit';
import { FAILS, NOTHING_BAD } from '../landing.ts';
import { inOneReply, plan, read, type Script, say, sh, task, use, write } from '../script.ts';
import { type WorldOptions, WRITER } from '../world.ts';

let serial = 0;

/** What an agent does on reading `@name`. */
export const JOBS: Record<string, () => ScriptedReply> = {
  think: () => say('Thought.'),
  write: () => write(`good-${++serial}.txt`, 'good'),
  break: () => write(`bad-${++serial}.txt`, 'bad'),
  linger: () => ({ ...JOBS.write(), delayMs: 400 }),
  spend: () => ({ ...JOBS.write(), usage: { output: 100_000 } }),
  clash: () => write('clash.txt', `Version ${++serial}`),
  run: () => sh(`touch made-${++serial}.txt`),
  ask: () => use('ask_user', { question: 'Which one?' }),
  block: () => use('report_blocked', { reason: 'Which port?' }),
  mail: () => use('send_message', { to: '*', message: 'Mind the port.' }),
  nest: () => use('run_specialist', { agentId: 'c', task: '@write' }),
};

const specialist = (agentId: string, job: string) => use('run_specialist', { agentId, task: job });

/** What a colleague does on reading `#name job`. */
export const ORDERS: Record<string, (job: string) => ScriptedReply> = {
  self: (job) => JOBS[job](),
  delegate: (job) => inOneReply(specialist('a', `@${job}`), specialist('b', '@write')),
  card: (job) => use('assign_task', { title: 'The lead’s card', goalDescription: `@${job}`, agentId: 'a' }),
  sub: (job) => use('create_sub_conversation', { title: 'Aside', goalDescription: `@${job}`, agentId: 'b' }),
  team: (job) => use('propose_team', { goalDescription: `All ${job} together.`, complexity: 'simple' }),
  handoff: (job) => use('handoff_to_colleague', { agentId: 'peer', reason: 'Theirs.', summary: `#self ${job}` }),
};

const REFUSAL = [
  { type: 'message_start', message: { role: 'assistant', content: [], usage: { input_tokens: 1, output_tokens: 1 } } },
  { type: 'message_delta', delta: { stop_reason: 'refusal' }, usage: { output_tokens: 1 } },
  { type: 'message_stop' },
];

/** What is laid over an agent's next replies, one each. */
export const TROUBLES: Record<string, ScriptedReply[]> = {
  '401': [FAILS],
  'a later 401': [{}, FAILS],
  '500': Array(6).fill({ status: 500, headers: { 'retry-after-ms': '1' } }),
  'a cut stream': [{ cut: 'close' }],
  'a refusal': [{ events: REFUSAL }],
  'a costly reply': [{ usage: { output: 100_000 } }],
  'a costly later reply': [{}, { usage: { output: 100_000 } }],
  'slow replies': Array(2).fill({ delayMs: 300 }),
  'endless reading': Array(8).fill(read()),
};

export const WORKERS = ['a', 'b', 'c'];

function work({ latest, results }: ModelCall): ScriptedReply | undefined {
  if (results.length > 0) return undefined;
  const broken = /(bad-\d+\.txt):bad/.exec(latest)?.[1];
  return broken
    ? inOneReply(read(broken), write(broken, 'good'))
    : JOBS[/.*(?:@|job_)(\w+)/s.exec(latest)?.[1] ?? '']?.();
}

function lead(call: ModelCall): ScriptedReply | undefined {
  const [, order = '', job] = /.*#(\w+) (\w+)/s.exec(call.latest) ?? [];
  if (call.results.length > 0) return undefined;
  return ORDERS[order]?.(job) ?? (/\[gate\].*\.txt:bad/s.test(call.latest) ? work(call) : undefined);
}

function planFor({ text }: ModelCall): ScriptedReply {
  const first = { ...task('t1', 'a'), brief: `@${/All (\w+) together/.exec(text)?.[1]}` };
  return plan(['a', 'b'], [first, task('t2', 'b'), { ...task('t3', 'b', 't1'), brief: '@write' }], [task('t4')]);
}

/** Agents that do as they are told, but for the troubles that wait for them. */
export function erraticWorld(seed: number) {
  const troubles = new Map<string, ScriptedReply[]>();
  const minds = { lead, peer: lead, a: work, b: work, c: work, 'job:plan': planFor, 'job:compact': () => undefined };
  const script: Script = {};
  for (const [who, think] of Object.entries(minds))
    script[who] = (call) => ({ ...(think(call) ?? say('Done.')), ...troubles.get(who)?.shift() });
  const worker = { tools: [...WRITER.tools, 'ask_user', 'run_specialist'], maxTurns: 6 };
  const options: WorldOptions = {
    script,
    agents: { a: worker, b: worker, c: WRITER, peer: { tier: 'team' } },
    files: { 'one.txt': '1', 'two.txt': '2' },
    config: {
      agent: { verifyCommands: [NOTHING_BAD], verifyMaxRounds: 1, landing: seed % 4 === 0 ? 'review' : 'auto' },
      security: { allow: seed % 3 === 0 ? [] : ['propose_team'] },
      budget: { requestUsd: 1, dailyUsd: 3, requestRuns: 8 },
    },
  };
  return { options, troubles };
}

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { refusal } from './refusal.ts';

const LONGEST_RECORD = 100_000;

interface Query {
  cwd: string;
  /** What ends each record. */
  separator: '\n' | '\0';
  env?: NodeJS.ProcessEnv;
  signal?: AbortSignal;
}

/** What a read-only program prints, record by record. Leaving the loop ends the program; its complaint is a refusal. */
export async function* records(program: string, args: string[], query: Query): AsyncGenerator<string> {
  const { separator, ...options } = query;
  if (args.some((arg) => arg.includes('\0'))) throw refusal('An argument holds a null character. Remove it.');
  query.signal?.throwIfAborted();
  const child = spawn(program, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
  const failure = once(child, 'close').then(
    ([code]) => (code === 0 || (code && !complaint) ? undefined : refusal(complaint.trim() || 'It was killed.')),
    (error: unknown) => (query.signal?.aborted ? query.signal.reason : error),
  );
  let complaint = '';
  child.stderr.setEncoding('utf8').on('data', (text: string) => {
    complaint = (complaint + text).slice(0, 600);
  });
  try {
    let partial = '';
    for await (const chunk of child.stdout.setEncoding('utf8')) {
      const pieces = (partial + chunk).split(separator);
      partial = pieces.pop()?.slice(0, LONGEST_RECORD) ?? '';
      yield* pieces;
    }
    const error = await failure;
    if (error) throw error;
  } finally {
    child.kill();
  }
}

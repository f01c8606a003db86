import { setImmediate as nextTurn } from 'node:timers/promises';
import { EXIT_CODES } from '../exit-codes.ts';

export function isInteractive(): boolean {
  return Boolean(process.stdin.isTTY && process.stderr.isTTY);
}

/** Resolves once standard input has handed over all that has been typed so far. */
export async function untilInputIsRead(): Promise<void> {
  for (let turn = 0; turn < 3; turn += 1) await nextTurn();
}

/** What was typed before a question appeared must not answer it. Raw mode also gives up a line that has no end yet. */
async function dropTypedAhead(): Promise<void> {
  if (!process.stdin.isTTY) return;
  const ignore = (): void => {};
  process.stdin.setRawMode(true).on('data', ignore).resume();
  await untilInputIsRead();
  process.stdin.off('data', ignore);
}

/** The line that the user types. Undefined if they end the input or press Ctrl+C, or the question is taken back. */
export async function ask(question: string, signal?: AbortSignal): Promise<string | undefined> {
  const { createInterface } = await import('node:readline/promises');
  await dropTypedAhead();
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  let isInterrupted = false;
  terminal.on('SIGINT', () => {
    isInterrupted = true;
    terminal.close();
  });
  const closed = new Promise<undefined>((resolve) => terminal.on('close', () => resolve(undefined)));
  const line = await Promise.race([terminal.question(`${question} `, { signal }).catch(() => undefined), closed]);
  terminal.close();
  if (line === undefined) process.stderr.write('\n');
  // Emitted, not sent, so that whoever listens has acted before the caller goes on.
  if (isInterrupted && !process.emit('SIGINT', 'SIGINT')) process.exit(EXIT_CODES.interrupted);
  return line?.trim();
}

/** Undefined when the user gives no answer at all. */
export async function confirm(question: string): Promise<boolean | undefined> {
  const line = await ask(`${question} [y/N]`);
  return line === undefined ? undefined : /^y(es)?$/i.test(line);
}

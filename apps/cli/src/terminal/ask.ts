import { createInterface } from 'node:readline/promises';

export function isInteractive(): boolean {
  return Boolean(process.stdin.isTTY && process.stderr.isTTY);
}

/** The line that the user types. Undefined if they end the input or press Ctrl+C, or the question is taken back. */
export async function ask(question: string, signal?: AbortSignal): Promise<string | undefined> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  terminal.on('SIGINT', () => {
    terminal.close();
    process.kill(process.pid, 'SIGINT');
  });
  const closed = new Promise<undefined>((resolve) => terminal.on('close', () => resolve(undefined)));
  const line = await Promise.race([terminal.question(`${question} `, { signal }).catch(() => undefined), closed]);
  terminal.close();
  return line?.trim();
}

export async function confirm(question: string): Promise<boolean> {
  return /^y(es)?$/i.test((await ask(`${question} [y/N]`)) ?? '');
}

import { CommanderError } from 'commander';
import { exitCodeFor } from './exit-codes.ts';
import { createProgram } from './program.ts';

function flushed(stream: NodeJS.WriteStream): Promise<unknown> {
  return new Promise((resolve) => stream.write('', resolve));
}

export async function runProgram(packageRoot: string): Promise<never> {
  // A reader that has seen enough, such as `head`, is no reason to abandon the work.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
  try {
    await createProgram(packageRoot).parseAsync();
  } catch (error) {
    if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2;
    else {
      process.exitCode = exitCodeFor(error);
      console.error(error instanceof Error && error.name === 'CadreError' ? error.message : error);
    }
  }
  await Promise.all([flushed(process.stdout), flushed(process.stderr)]);
  // Runs that wait for the user are stored, and need not keep the process alive.
  process.exit();
}

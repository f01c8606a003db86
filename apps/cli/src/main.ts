import { keepProcessLean } from './lean-process.ts';

/** The rest is loaded only once V8's flags are set, since compiled code is kept for one set of flags. */
export async function main(packageRoot: string): Promise<never> {
  if (['run', 'resume'].includes(process.argv[2] ?? '')) keepProcessLean();
  const { runProgram } = await import('./run-program.ts');
  return runProgram(packageRoot);
}

import { spawnSync } from 'node:child_process';

/**
 * The path of a system program that a suite needs. When it is missing the suite is told to skip,
 * loudly; under CI that is a failure.
 */
export function needsProgram(name: string, howToGetIt: string): string | undefined {
  const path = spawnSync('sh', ['-c', 'command -v "$1"', 'sh', name], { encoding: 'utf8' }).stdout.trim();
  if (path) return path;
  const problem = `${name} is missing, so its tests cannot run. To get it: ${howToGetIt}`;
  if (process.env.CI === 'true') throw new Error(problem);
  process.stderr.write(`\n*** SKIPPED: ${problem} ***\n\n`);
  return undefined;
}

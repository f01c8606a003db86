import { spawnSync } from 'node:child_process';

/** A suite that cannot run says so loudly and is skipped; under CI that is a failure. */
function skip(problem: string): void {
  if (process.env.CI === 'true') throw new Error(problem);
  process.stderr.write(`\n*** SKIPPED: ${problem} ***\n\n`);
}

/** The path of a system program that a suite needs. */
export function needsProgram(name: string, howToGetIt: string): string | undefined {
  const path = findProgram(name);
  if (!path) skip(`${name} is missing, so its tests cannot run. To get it: ${howToGetIt}`);
  return path;
}

export function findProgram(name: string): string | undefined {
  return spawnSync('sh', ['-c', 'command -v "$1"', 'sh', name], { encoding: 'utf8' }).stdout.trim() || undefined;
}

/** Bubblewrap can be installed and still refused, in a container or inside another sandbox. */
export function needsSandbox(): boolean {
  if (process.platform !== 'linux') return false;
  const programs = ['bwrap', 'socat', 'curl'];
  if (!programs.every((name) => needsProgram(name, 'apt-get install bubblewrap socat curl'))) return false;
  const trial = spawnSync('bwrap', ['--unshare-all', '--ro-bind', '/', '/', '--proc', '/proc', 'true']);
  if (trial.status !== 0) skip(`The sandbox's tests need user namespaces: ${String(trial.stderr).trim()}`);
  return trial.status === 0;
}

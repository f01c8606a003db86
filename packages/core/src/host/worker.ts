import { join } from 'node:path';
import { CadreError, nameOfQueue } from '@cadre/protocol';
import { findPlaces, SettingsFiles } from '@cadre/settings';
import { type Lease, tryLease } from '@cadre/store';
import { checkGitVersion, openWorkshop, Shell } from '@cadre/workspace';
import { sandboxFor, sandboxProblem } from '../changes/sandbox.ts';
import type { Options } from './open-services.ts';
import { SettingsInForce } from './settings-in-force.ts';

export interface WorkerOptions extends Pick<Options, 'env' | 'packageRoot' | 'version'> {
  /** `workers.url` of its own config when left out. */
  url?: string;
  name: string;
  slots: number;
  log(line: string): void;
}

/** Takes jobs from the queue until it is closed. It opens no database and calls no model. */
export async function startWorker(options: WorkerOptions): Promise<{ queue: string; close(): Promise<void> }> {
  const { env, packageRoot, version, name, slots, log } = options;
  const places = findPlaces(env, packageRoot);
  const settings = new SettingsInForce(new SettingsFiles(places, env), places).checked();
  const url = options.url ?? settings.config.workers?.url;
  if (!url)
    throw new CadreError('invalid-input', 'Name the queue with --url, or as workers.url in this machine’s config.');
  const keys = [...settings.secrets, URL.parse(url)?.password ?? ''].filter(Boolean);
  const shell = new Shell({ env, cadreHome: places.home, stateDir: places.stateDir, keys: () => keys });
  await checkGitVersion(shell.environment);
  // On a server such commands would ask first. Here nobody can be asked.
  const machine = { shell, warn() {} };
  const problem = settings.config.security.sandbox === 'auto' && (await sandboxProblem(machine, settings));
  if (problem)
    throw new CadreError(
      'invalid-config',
      `${problem} To run commands unconfined on this worker, set security.sandbox to "off" in ${places.home}/config.yaml.`,
    );

  const { folder, lease } = freeFolder(join(places.stateDir, 'workers'));
  const { serve } = await openWorkshop({ folder, shell, sandbox: await sandboxFor(machine, settings), log });
  const queue = nameOfQueue(url);
  const onReach = (isReachable: boolean): void =>
    log(isReachable ? `The queue at ${queue} is back.` : `The queue at ${queue} is lost. Trying again.`);
  const intake = await (await import('@cadre/workers')).Intake.open({ url, name, version, slots, serve, onReach });
  return {
    queue,
    async close() {
      await intake.close();
      await shell.close();
      lease.release();
    },
  };
}

/** Several workers may run on one machine. One that is started again finds its worktrees warm. */
function freeFolder(parent: string): { folder: string; lease: Lease } {
  for (let number = 1; ; number++) {
    const lease = tryLease(parent, String(number));
    if (lease) return { folder: join(parent, String(number)), lease };
  }
}

import type { Places, Settings } from '@cadre/settings';
import type { Store } from '@cadre/store';
import type { RepositoryOptions } from '@cadre/workspace';
import type { Location } from '../base/location.ts';
import type { Actor } from '../requests/actor.ts';
import type { Background } from '../requests/background.ts';
import type { Machine } from './sandbox.ts';

/** What landing has of the process that owns a checkout. */
export interface Surroundings extends Machine {
  store: Store;
  places: Places;
  env: NodeJS.ProcessEnv;
  settingsAt(location: Location): Settings;
  backgroundFor(actor: Actor): Background;
  /** Keeps the process from exiting until then. */
  busyUntil<Result>(end: Promise<Result>): Promise<Result>;
  /** The same, for work that has no run to fail. */
  chore<Result>(what: string, job: () => Promise<Result>): Promise<Result | undefined>;
}

export function repositoryOptions({
  places: { stateDir, home },
  shell,
  env,
}: Pick<Surroundings, 'places' | 'shell' | 'env'>): RepositoryOptions {
  return {
    stateDir,
    home,
    environment: shell.environment,
    credentials: () => env,
    onFiles: (files) => shell.secrets.watch(files),
  };
}

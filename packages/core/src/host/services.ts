import type { Forges } from '@cadre/forges';
import type { McpServers } from '@cadre/mcp';
import type { Memory } from '@cadre/memory';
import type { Wait } from '@cadre/protocol';
import type { Models } from '@cadre/providers';
import type { Places, Settings, SettingsFiles } from '@cadre/settings';
import type { Store } from '@cadre/store';
import type PQueue from 'p-queue';
import type { Location, SettingsNow } from '../base/location.ts';
import { catalogueOf } from '../binding/bind.ts';
import type { Catalogue } from '../binding/model.ts';
import type { Machine } from '../changes/sandbox.ts';
import type { Targets } from '../changes/targets.ts';
import { Background } from '../requests/background.ts';
import type { Address } from '../requests/mail.ts';
import type { Meter } from '../requests/meter.ts';
import type { Seat } from '../requests/seat.ts';
import type { Streams } from './streams.ts';

/** What one process shares among all its projects. */
export interface Services extends Machine {
  env: NodeJS.ProcessEnv;
  places: Places;
  store: Store;
  settingsFiles: SettingsFiles;
  models: Models;
  forges: Forges;
  memory: Memory;
  meter: Meter;
  streams: Streams;
  mcp: McpServers;
  /** The settings at a location, or those of the home alone. */
  settingsAt(location?: Location): SettingsNow;
  /** The home's, as they lately were. It is cheap to ask. */
  homeSettings(): Settings;
  /** Throws at a mistake in the files. */
  checkedSettingsAt(location?: Location): Settings;
  modelsAt(location?: Location): Models;
  /** For a failure that has no run to fail. */
  logError(what: string, error: unknown): void;
}

export function catalogueAt(services: Services, location?: Location): Catalogue {
  return catalogueOf(services.settingsAt(location).config, services.modelsAt(location));
}

export function backgroundAt(
  services: Services,
  location: Location | undefined,
  payer: Address,
  signal: AbortSignal,
  onWait?: (wait: Wait | null) => void,
): Background {
  const { store, meter, shell, homeSettings } = services;
  const settings = (): Settings => services.settingsAt(location);
  return new Background({
    ...payer,
    store,
    meter,
    signal,
    settings,
    homeSettings,
    onWait,
    models: services.modelsAt(location),
    mask: shell.secrets.mask,
  });
}

/** What a run or a job has of the process that owns its checkout. */
export interface Host {
  services: Services;
  targets: Targets;
  /** `agent.maxParallel`. */
  slots: PQueue;
  /** The seat of a run, which needs a slot, or of a job, which does not. */
  seat(signal: AbortSignal, slots?: PQueue): Seat;
  wake(conversationId: string): Promise<void>;
  attend(requestId: string): void;
  lifetimeOf(requestId: string): AbortSignal;
}

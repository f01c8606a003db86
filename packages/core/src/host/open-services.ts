import { Forges } from '@cadre/forges';
import { McpServers } from '@cadre/mcp';
import { Memory } from '@cadre/memory';
import type { StoredEvent } from '@cadre/protocol';
import { PRESETS, Providers } from '@cadre/providers';
import { findPlaces, type Settings, SettingsFiles } from '@cadre/settings';
import { type Records, Store, Unwritable } from '@cadre/store';
import { Shell } from '@cadre/workspace';
import { Queues } from '../base/queues.ts';
import { Meter } from '../requests/meter.ts';
import { TourModels } from '../tour/models.ts';
import { isTour } from '../tour/settings.ts';
import { keepBooks } from './advance.ts';
import { Notices } from './notices.ts';
import type { Services } from './services.ts';
import { SettingsInForce } from './settings-in-force.ts';
import { Streams } from './streams.ts';

const EMBEDDING_TIMEOUT_MS = 60_000;

export interface Options {
  env: NodeJS.ProcessEnv;
  /** Where Cadre is installed. */
  packageRoot: string;
  version: string;
  warn: Services['warn'];
  logError: Services['logError'];
}

export type OpenServices = Services & { notices: Notices; close(): Promise<void> };

export async function openServices({ env, packageRoot, version, warn, logError }: Options): Promise<OpenServices> {
  const places = findPlaces(env, packageRoot);
  const { home, stateDir } = places;
  const settingsFiles = new SettingsFiles(places, env);
  const settings = new SettingsInForce(settingsFiles, places);
  const homeSettings = (): Settings => settings.recent();
  const notices = new Notices(() => services);
  const bookkeeping = async (tx: Records, events: StoredEvent[]): Promise<void> => {
    await keepBooks(tx, events);
    // Only the bookkeeping settles a request. Any other event of one is no ending.
    await notices.queue(
      tx,
      tx.journal.appended.filter(({ type }, at) => type !== 'request' || at >= events.length),
    );
  };
  const store = await Store.open(home, bookkeeping, (error) => logError('publishing an event', error));
  store.subscribe(() => notices.flush());
  const variables = ['CADRE_TOKEN', ...PRESETS.flatMap(({ keyVariable }) => keyVariable ?? [])];
  const keysInEnvironment = variables.flatMap((name) => env[name] || []);
  const forges = new Forges({ config: () => homeSettings().config.forges, env });
  const mcp = new McpServers({ home, env, environment: () => ({ ...shell.environment(), CADRE_IS_MCP_CLIENT: '1' }) });
  const secrets = (): string[] => [
    ...homeSettings().secrets,
    ...forges.secrets(),
    ...mcp.secrets(),
    ...keysInEnvironment,
  ];
  const shell = new Shell({ env, cadreHome: home, stateDir, keys: secrets });
  const models = new Providers({ config: () => homeSettings().config.providers, env, stateDir });
  const tourModels = new TourModels();
  const memory = new Memory({
    store,
    secrets: () => shell.secrets.values(),
    warn: (message) => logError('using the embedding model', message),
    embedder() {
      const model = homeSettings().config.memory.embedding;
      return model
        ? { model, embed: (texts) => models.embed(model, texts, AbortSignal.timeout(EMBEDDING_TIMEOUT_MS)) }
        : undefined;
    },
  });
  const warned = new Set<string>();
  const warnOnce = (message: string): void => {
    if (!warned.has(message)) warn(message);
    warned.add(message);
  };
  let isClosed = false;

  const services: OpenServices = {
    env,
    places,
    store,
    notices,
    settingsFiles,
    models,
    forges,
    shell,
    queues: new Queues(home, version),
    memory,
    mcp,
    meter: new Meter(store),
    streams: new Streams(),
    settingsAt: (location) => settings.lenient(location),
    homeSettings,
    checkedSettingsAt: (location) => settings.checked(location),
    modelsAt: (location) => (isTour(places, location) ? tourModels : models),
    warn: warnOnce,
    logError(what, error) {
      if (error instanceof Unwritable) warnOnce(error.message);
      else if (!isClosed) logError(what, error);
    },
    async close() {
      await notices.close();
      isClosed = true;
      // The store goes first, so that what is cut short below is left to be resumed, and not recorded as failed.
      await store.close();
      await Promise.all([shell.close(), models.close(), mcp.close(), services.queues.close()]);
    },
  };
  return services;
}

import type { Memory } from '@cadre/memory';
import type { Conversation } from '@cadre/protocol';
import type { Models } from '@cadre/providers';
import type { Places, Settings, SettingsFiles } from '@cadre/settings';
import type { Store } from '@cadre/store';
import type { Shell } from '@cadre/workspace';
import type { Streams } from './run/streams.ts';
import type { Ledger } from './safety/ledger.ts';
import type { McpServers } from './tools/mcp-servers.ts';

export type Location = Pick<Conversation, 'project' | 'checkout'>;

/** What one process shares among all its projects. */
export interface Services {
  env: NodeJS.ProcessEnv;
  places: Places;
  store: Store;
  settingsFiles: SettingsFiles;
  models: Models;
  shell: Shell;
  memory: Memory;
  ledger: Ledger;
  streams: Streams;
  mcp: McpServers;
  /** The settings at a location, or those of the home alone. While the files hold a mistake, the last good ones. */
  settingsAt(location?: Location): Settings & { mistake?: string };
  /** Throws at a mistake in the files. */
  checkedSettingsAt(location?: Location): Settings;
  modelsAt(location?: Location): Models;
  /** Tells whoever started the process, once for each message. */
  warn(message: string): void;
  /** For a failure that has no run to fail. */
  logError(what: string, error: unknown): void;
}

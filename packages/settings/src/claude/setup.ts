import { join, resolve } from 'node:path';
import { expandTilde } from '../files/paths.ts';
import type { Sources } from '../files/sources.ts';
import type { Places } from '../places.ts';
import type { Project } from '../project.ts';
import { type JsonFile, readJson } from './json-file.ts';
import { type Plugin, readPlugins } from './plugins.ts';

/** Where Claude Code keeps what is the user's own. */
export interface UserFiles {
  /** `~/.claude`. */
  folder: string;
  /** `~/.claude.json`. */
  state: string;
}

/** Claude Code's settings files, and the folders that they lead to. */
export interface ClaudeSetup {
  /** Left out when the user has switched their use off. */
  user: UserFiles | undefined;
  /** Left out as well when there is no such folder, so that nothing is looked for in it. */
  userFolder: string | undefined;
  userSettings: JsonFile[];
  projectSettings: JsonFile[];
  /** Of the folders above a project in its repository. Only what they deny or ask about applies. */
  enclosingSettings: JsonFile[];
  plugins: Plugin[];
}

export function userFilesOf({ userHome }: Places, { CLAUDE_CONFIG_DIR: moved }: NodeJS.ProcessEnv): UserFiles {
  const folder = moved ? resolve(expandTilde(moved, userHome)) : join(userHome, '.claude');
  return { folder, state: join(moved ? folder : userHome, '.claude.json') };
}

export function readClaudeSetup(
  user: UserFiles | undefined,
  project: Project | undefined,
  sources: Sources,
): ClaudeSetup {
  const userFolder = user && sources.kind(user.folder) === 'folder' ? user.folder : undefined;
  const folder = project?.claudeFolders.find((one) => one === join(project.folder, '.claude'));
  const userSettings = userFolder ? [readJson(join(userFolder, 'settings.json'), sources)] : [];
  const settingsIn = (one: string): JsonFile[] =>
    ['settings.json', 'settings.local.json'].map((name) => readJson(join(one, name), sources));
  const projectSettings = folder ? settingsIn(folder) : [];
  const enclosingSettings = project?.claudeFolders.filter((one) => one !== folder).flatMap(settingsIn) ?? [];
  const plugins = readPlugins({ userFolder, userSettings, projectSettings }, project, sources);
  return { user, userFolder, userSettings, projectSettings, enclosingSettings, plugins };
}

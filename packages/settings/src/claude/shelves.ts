import { join } from 'node:path';
import type { Sources } from '../files/sources.ts';
import type { Project } from '../project.ts';
import { type Plugin, withPluginRoot } from './plugins.ts';
import type { ClaudeSetup } from './setup.ts';

/** A folder of agents, commands or skills, and whose it is. With neither owner it is the user's. */
export interface Shelf {
  path: string;
  project?: Project;
  plugin?: Plugin;
}

/** From the farthest to the nearest: the plugins', the user's and the project's. */
export function shelvesOf(
  part: 'agents' | 'commands' | 'skills',
  { plugins, userFolder }: ClaudeSetup,
  project: Project | undefined,
): Shelf[] {
  return [
    ...plugins.flatMap((plugin) => plugin.pathsOf(part).map((path) => ({ path, plugin }))),
    ...(userFolder ? [{ path: join(userFolder, part) }] : []),
    ...(project?.claudeFolders ?? []).map((folder) => ({ path: join(folder, part), project })),
  ];
}

export function textOn({ project, plugin }: Shelf, file: string, sources: Sources): string | undefined {
  const text = project ? project.promptText(file) : sources.text(file, 'warning');
  return text && withPluginRoot(text, plugin);
}

/** What a plugin brings is called by the plugin's name as well as its own. */
export function nameOn({ plugin }: Shelf, name: string): string {
  return plugin && !name.startsWith(`${plugin.name}:`) ? `${plugin.name}:${name}` : name;
}

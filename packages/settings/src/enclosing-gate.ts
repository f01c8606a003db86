import { join, relative } from 'node:path';
import { type Layer, readLayer } from './config/layers.ts';
import { type ProjectConfigFile, projectConfigSchema } from './config/schema.ts';
import { realPath } from './files/paths.ts';
import type { Sources } from './files/sources.ts';
import type { Places } from './places.ts';
import type { Project } from './project.ts';

export type EnclosingGate = Layer<Pick<ProjectConfigFile, 'agent'>>;

/**
 * The gate of the nearest folder above a project that has one, as the project would write it. Its `paths` are left
 * out, since they begin at that folder.
 */
export function enclosingGate(project: Project, places: Places, sources: Sources): EnclosingGate | undefined {
  for (const folder of project.folders.slice(0, -1).reverse()) {
    const cadreFolder = join(folder, '.cadre');
    if (realPath(cadreFolder) === realPath(places.home)) continue;
    const layer = readLayer(sources.yamlPath(cadreFolder, 'config'), projectConfigSchema, sources);
    const { verifyCommands, verifyCwd = '.' } = layer.content.agent ?? {};
    if (!verifyCommands) continue;
    if (verifyCommands.length === 0) return undefined;
    const agent = {
      verifyCommands: verifyCommands.map(({ paths: _, ...command }) => command),
      verifyCwd: relative(project.folder, join(folder, verifyCwd)) || '.',
    };
    return { ...layer, content: { agent } };
  }
  return undefined;
}

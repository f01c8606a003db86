import { isAbsolute, join } from 'node:path';
import { quote } from '../files/nearest.ts';
import { isInside } from '../files/paths.ts';
import type { Sources } from '../files/sources.ts';
import type { Project } from '../project.ts';
import { type JsonFile, mapOf, readJson } from './json-file.ts';

/** The key in a plugin's manifest, and the usual file, of each part that Cadre does not apply. */
const UNSUPPORTED = { hooks: 'hooks/hooks.json', mcpServers: '.mcp.json', lspServers: '.lsp.json' };

export interface Plugin {
  name: string;
  root: string;
  /** Only the project enables it, so what it can start needs trust. */
  isProjects: boolean;
  /** The usual folder, and the folders or files that its manifest adds. */
  pathsOf(part: 'agents' | 'commands' | 'skills'): string[];
}

interface Enablers {
  userFolder: string | undefined;
  userSettings: JsonFile[];
  projectSettings: JsonFile[];
}

/** Those that Claude Code has installed and the settings enable. Cadre installs none. */
export function readPlugins(
  { userFolder, userSettings, projectSettings }: Enablers,
  project: Project | undefined,
  sources: Sources,
): Plugin[] {
  const switches = [...userSettings, ...projectSettings].flatMap(({ file, json }) =>
    Object.entries(mapOf(json.enabledPlugins)).map(([id, isOn]) => [id, { file, isOn }] as const),
  );
  const enabled = [...new Map(switches)].filter(([, { isOn }]) => isOn === true);
  if (enabled.length === 0) return [];
  const list = userFolder ? readJson(join(userFolder, 'plugins', 'installed_plugins.json'), sources).json.plugins : {};
  return enabled.flatMap(([id, { file }]) => {
    const root = installPath(mapOf(list)[id], project);
    if (!root || sources.kind(root) !== 'folder') {
      const why = 'Claude Code has not installed it for this project, or claudeCode.userFiles is off';
      sources.findings.leaveOut(file, `The plugin ${quote(id)} is not used: ${why}.`);
      return [];
    }
    const isProjects = !userSettings.some(({ json }) => mapOf(json.enabledPlugins)[id] === true);
    return { ...readManifest(root, id, sources), isProjects };
  });
}

/** An installation for this project beats the one for every project. */
function installPath(entries: unknown, project: Project | undefined): string | undefined {
  const all = [entries].flat().map(mapOf);
  const found =
    all.find(({ projectPath }) => project?.folders.some((folder) => folder === projectPath)) ??
    all.find(({ projectPath }) => !projectPath);
  return typeof found?.installPath === 'string' && isAbsolute(found.installPath) ? found.installPath : undefined;
}

function readManifest(root: string, id: string, sources: Sources): Omit<Plugin, 'isProjects'> {
  const { json } = readJson(join(root, '.claude-plugin', 'plugin.json'), sources);
  const name = typeof json.name === 'string' ? json.name : id.replace(/@.*/, '');
  const left = Object.entries(UNSUPPORTED).filter(([key, file]) => json[key] || sources.kind(join(root, file)));
  if (left.length > 0) {
    const parts = left.map(([key]) => key).join(', ');
    sources.findings.leaveOut(root, `Cadre does not apply the ${parts} of the plugin ${quote(name)}.`);
  }
  const pathsOf = (part: string): string[] => {
    const paths = [part, json[part]].flat().flatMap((path) => (typeof path === 'string' ? join(root, path, '.') : []));
    return [...new Set(paths)].filter((path) => isInside(root, path));
  };
  return { name, root, pathsOf };
}

export function withPluginRoot(text: string, plugin: Plugin | undefined): string {
  return plugin ? text.replace(/\$\{CLAUDE_PLUGIN_ROOT\}/g, () => plugin.root) : text;
}

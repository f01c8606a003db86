import { dirname, join } from 'node:path';
import type { HookConfig, McpServerConfig } from '@cadre/protocol';
import { quote } from '../files/nearest.ts';
import type { Sources } from '../files/sources.ts';
import { under } from '../files/validate.ts';
import type { Places } from '../places.ts';
import type { Project } from '../project.ts';
import { readHooks } from './hooks.ts';
import { type JsonFile, mapOf, readJson } from './json-file.ts';
import { type Anchors, translateRule } from './permission-rules.ts';
import { readServers, readUserServers } from './servers.ts';
import type { ClaudeSetup } from './setup.ts';

const APPLIED = ['$schema', 'hooks', 'disableAllHooks', 'permissions', 'disabledMcpjsonServers', 'enabledPlugins'];

/** A file that can add hooks and MCP servers. */
export interface Contribution {
  file: string;
  content: { hooks?: HookConfig[]; mcpServers?: Record<string, McpServerConfig> };
}

interface ClaudeSettings {
  /** The user's, for every project. */
  user: Contribution[];
  /** The project's, which need trust. */
  project: Contribution[];
  /** The user's, for this project. */
  local: Contribution[];
  deny: string[];
  ask: string[];
}

/** Nothing that approves is taken from anyone's settings. */
export function readClaudeSettings(
  { user, userSettings, projectSettings, enclosingSettings }: ClaudeSetup,
  project: Project | undefined,
  places: Places,
  sources: Sources,
): ClaudeSettings {
  const files = [...userSettings, ...projectSettings];
  const anchors = { userHome: places.userHome, project: project?.folder };
  const rules = (list: 'deny' | 'ask'): string[] => [
    ...files.flatMap((file) => rulesOf(file, list, anchors)),
    ...enclosingSettings.flatMap((one) => rulesOf(one, list, { ...anchors, above: dirname(dirname(one.file)) })),
  ];
  const [deny, ask] = [rules('deny'), rules('ask')];
  for (const file of files) listIgnored(file);

  // A project cannot switch off the hooks with which the user guards every project.
  const [userHooks, projectHooks] = [hooksOf(userSettings, userSettings), hooksOf(projectSettings, files)];
  const state = user && readUserServers(user.state, project, sources);
  const serversOf = (from: JsonFile | undefined, key: string, alsoOff: unknown[] = []): Contribution[] => {
    const off = [state?.json.disabled, alsoOff].flat();
    return from ? [{ file: from.file, content: { mcpServers: readServers(from, from.json[key], off, sources) } }] : [];
  };
  const disabled = [...files, state].flatMap((file) => file?.json.disabledMcpjsonServers);
  return {
    user: [...userHooks, ...serversOf(state, 'mcpServers')],
    project: [...projectHooks, ...serversOf(project && readMcpJson(project, sources), 'mcpServers', disabled)],
    local: serversOf(state, 'localServers'),
    deny,
    ask,
  };
}

function hooksOf(files: JsonFile[], deciding: JsonFile[]): Contribution[] {
  if (deciding.findLast(({ json }) => 'disableAllHooks' in json)?.json.disableAllHooks === true) return [];
  return files.map(({ file, json, complain }) => ({
    file,
    content: { hooks: readHooks(json.hooks, under(['hooks'], complain)) },
  }));
}

function rulesOf({ json, complain }: JsonFile, list: 'deny' | 'ask', anchors: Anchors): string[] {
  return [mapOf(json.permissions)[list] ?? []].flat().flatMap((rule) => {
    const text = typeof rule === 'string' ? rule : JSON.stringify(rule);
    // A denied specialist leaves the roster, but no question is about one specialist.
    const rules = translateRule(text, anchors, list === 'deny').filter(
      (one) => list === 'deny' || !one.startsWith('run_specialist('),
    );
    if (rules.length === 0)
      complain(
        ['permissions', list],
        `has ${quote(text)}, which is not applied: it names a tool that Cadre lacks or cannot narrow, or a path outside the project.`,
      );
    return rules;
  });
}

function listIgnored({ json, complain }: JsonFile): void {
  const permissions = Object.entries(mapOf(json.permissions))
    .filter(([key, value]) => key !== 'deny' && key !== 'ask' && !(Array.isArray(value) && value.length === 0))
    .map(([key]) => `permissions.${key}`);
  const ignored = [...permissions, ...Object.keys(json).filter((key) => !APPLIED.includes(key))];
  if (ignored.length > 0) complain([], `has settings that Cadre does not apply: ${ignored.join(', ')}.`);
}

function readMcpJson(project: Project, sources: Sources): JsonFile {
  const read = readJson(join(project.folder, '.mcp.json'), sources);
  const ignored = Object.keys(read.json).filter((key) => key !== 'mcpServers' && key !== '$schema');
  if (ignored.length > 0)
    read.complain([], `has ${ignored.join(', ')} outside "mcpServers", where no server is looked for.`);
  return read;
}

import { join } from 'node:path';
import type { Config, HookConfig } from '@cadre/protocol';
import { translateRule } from './claude/permission-rules.ts';
import { type Contribution, readClaudeSettings } from './claude/settings-json.ts';
import type { ClaudeSetup } from './claude/setup.ts';
import type { HomeConfig } from './config/home-config.ts';
import { withoutDuplicates, withProjectDir } from './config/hooks.ts';
import { type Layer, overlay, readLayer } from './config/layers.ts';
import { expandServer, originsOf } from './config/mcp-servers.ts';
import { type ProjectConfigFile, projectConfigSchema } from './config/schema.ts';
import { expand, mapValues } from './config/variables.ts';
import { weakeningsOf } from './config/weakenings.ts';
import { enclosingGate } from './enclosing-gate.ts';
import { quote } from './files/nearest.ts';
import type { Sources } from './files/sources.ts';
import type { Places } from './places.ts';
import type { Project } from './project.ts';

/** What a project in a subfolder takes from these files of its repository's root. */
const FROM_ROOT = {
  '.cadre/config.yaml': 'At most its gate applies',
  '.cadre/config.yml': 'At most its gate applies',
  '.claude/settings.json': 'Only its deny and ask rules apply',
  '.mcp.json': 'It does not apply',
};

export interface Reading {
  places: Places;
  env: NodeJS.ProcessEnv;
  home: HomeConfig;
  sources: Sources;
  project: Project | undefined;
}

/** The user's Claude Code, the home's config and a project's files. Hooks and rules add up; the rest replaces. */
export function readConfig(reading: Reading, setup: ClaudeSetup): Config {
  const { home, project, places, sources } = reading;
  const own = project && readProjectLayer(project, sources);
  const claude = readClaudeSettings(setup, project, places, sources);
  const owns = own ? [own] : [];
  const above = project && !own?.content.agent?.verifyCommands ? enclosingGate(project, places, sources) : undefined;
  const layers = [...owns, ...(above ? [above] : [])];
  if (project) requireTrust(project, home, [...claude.project, ...owns], layers);
  const atHome = { file: home.layer.file, content: home.config };
  const nearer = [...claude.project, ...claude.local, ...owns];
  // The first copy of a hook stands, and the last server of a name.
  const hooks = [atHome, ...claude.user, ...nearer].flatMap((one) => runnableHooks(one, reading));
  const serverFiles = [...claude.user, atHome, ...nearer];
  const servers = serverFiles.flatMap((one) => Object.entries(expandedServers(one, reading)));
  const { security } = home.config;
  return {
    ...home.config,
    agent: layers.reduce((agent, { content }) => overlay(agent, content.agent), home.config.agent),
    hooks: withoutDuplicates(hooks),
    mcpServers: Object.fromEntries(servers),
    mcpOrigins: originsOf(serverFiles, atHome.file),
    security: {
      ...security,
      deny: [...new Set([...security.deny, ...claude.deny])],
      ask: [...new Set([...security.ask, ...claude.ask])],
    },
  };
}

function requireTrust(
  { trust }: Project,
  home: HomeConfig,
  contributions: Contribution[],
  layers: Layer<Pick<ProjectConfigFile, 'agent'>>[],
): void {
  for (const own of layers) {
    trust.addCommands(own.file, own.content.agent);
    for (const weakening of weakeningsOf(home.config, own.content.agent)) trust.addWeakening(own.file, weakening);
  }
  for (const { file, content } of contributions) {
    for (const hook of content.hooks ?? []) trust.addHook(file, hook);
    for (const [name, server] of Object.entries(content.mcpServers ?? {})) trust.addServer(file, name, server);
  }
}

function readProjectLayer(project: Project, sources: Sources): Layer<ProjectConfigFile> | undefined {
  if (project.root !== project.folder) {
    for (const [name, extent] of Object.entries(FROM_ROOT)) {
      const file = join(project.root, name);
      if (sources.kind(file)) sources.findings.warn(file, `${extent}, because the project is ${project.folder}.`);
    }
  }
  if (!project.cadreFolder) return undefined;
  return readLayer(project.configFile ?? sources.yamlPath(project.cadreFolder, 'config'), projectConfigSchema, sources);
}

/** An `if` may be written for Claude Code. One that covers two of Cadre's tools gives a hook for each. */
function runnableHooks({ file, content }: Contribution, { places, sources, project }: Reading): HookConfig[] {
  return (content.hooks ?? []).flatMap((written) => {
    const hook = project ? withProjectDir(written, project.folder) : written;
    if (!hook.if) return hook;
    const rules = translateRule(hook.if, { userHome: places.userHome, project: project?.folder });
    if (rules.length === 0)
      sources.findings.warn(file, `The hook for ${quote(hook.if)} never runs: no call in Cadre matches that.`);
    return rules.map((rule) => ({ ...hook, if: rule }));
  });
}

function expandedServers({ file, content }: Contribution, { env, sources, project }: Reading): Config['mcpServers'] {
  return mapValues(content.mcpServers ?? {}, (server, name) => {
    const variables = { ...env, CLAUDE_PROJECT_DIR: project?.folder };
    const onUnset = (variable: string): void =>
      sources.findings.warn(file, `The MCP server ${quote(name)} uses the variable ${variable}, which is not set.`);
    return expandServer(server, (text) => expand(text, variables, onUnset));
  });
}

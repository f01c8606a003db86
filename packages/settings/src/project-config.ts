import { join } from 'node:path';
import type { Config, HookConfig } from '@cadre/protocol';
import { translateRule } from './claude/permission-rules.ts';
import { type Contribution, readClaudeSettings } from './claude/settings-json.ts';
import type { HomeConfig } from './config/home-config.ts';
import { withoutDuplicates, withProjectDir } from './config/hooks.ts';
import { type Layer, overlay, readLayer } from './config/layers.ts';
import { expandServer } from './config/mcp-servers.ts';
import { type ProjectConfigFile, projectConfigSchema } from './config/schema.ts';
import { expand, mapValues } from './config/variables.ts';
import { weakeningsOf } from './config/weakenings.ts';
import { quote } from './files/nearest.ts';
import type { Sources } from './files/sources.ts';
import type { Places } from './places.ts';
import type { Project } from './project.ts';

export interface Reading {
  places: Places;
  env: NodeJS.ProcessEnv;
  home: HomeConfig;
  sources: Sources;
  project: Project | undefined;
}

/** The home's config with a project's files over it. Hooks and deny rules add up; the rest replaces. */
export function readConfig(reading: Reading): Config {
  const { home, project } = reading;
  const added = project ? readProjectFiles(project, reading) : { contributions: [], deny: [] };
  const all = [{ file: home.layer.file, content: home.config }, ...added.contributions];
  const { security } = home.config;
  return {
    ...home.config,
    agent: overlay(home.config.agent, added.agent),
    hooks: withoutDuplicates(all.flatMap((one) => runnableHooks(one, reading))),
    mcpServers: Object.fromEntries(all.flatMap((one) => Object.entries(expandedServers(one, reading)))),
    security: { ...security, deny: [...new Set([...security.deny, ...added.deny])] },
  };
}

function readProjectFiles(
  project: Project,
  { places, sources, home }: Reading,
): { agent?: ProjectConfigFile['agent']; contributions: Contribution[]; deny: string[] } {
  const own = readProjectLayer(project, sources);
  const claude = readClaudeSettings(project, places, sources);
  const contributions = own ? [...claude.contributions, own] : claude.contributions;
  if (own) {
    project.trust.addCommands(own.file, own.content.agent);
    for (const weakening of weakeningsOf(home.config, own.content.agent))
      project.trust.addWeakening(own.file, weakening);
  }
  for (const { file, content } of contributions) {
    for (const hook of content.hooks ?? []) project.trust.addHook(file, hook);
    for (const [name, server] of Object.entries(content.mcpServers ?? {})) project.trust.addServer(file, name, server);
  }
  return { agent: own?.content.agent, contributions, deny: claude.deny };
}

function readProjectLayer(project: Project, sources: Sources): Layer<ProjectConfigFile> | undefined {
  if (project.root !== project.folder) {
    for (const name of ['.cadre/config.yaml', '.cadre/config.yml', '.claude/settings.json', '.mcp.json']) {
      const file = join(project.root, name);
      if (sources.kind(file))
        sources.findings.warn(file, `It does not apply, because the project is ${project.folder}.`);
    }
  }
  if (!project.cadreFolder) return undefined;
  return readLayer(sources.yamlPath(project.cadreFolder, 'config'), projectConfigSchema, sources);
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

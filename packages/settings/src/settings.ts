import { join } from 'node:path';
import type { Agent, Config, TrustItem } from '@cadre/protocol';
import { readRoster } from './agents/roster.ts';
import { readInstructions } from './claude/instructions.ts';
import { type Contribution, readClaudeSettings } from './claude/settings-json.ts';
import { readSkills, type Skill } from './claude/skills.ts';
import type { HomeConfig } from './config/home-config.ts';
import { withoutDuplicates, withProjectDir } from './config/hooks.ts';
import { type Layer, overlay, readLayer } from './config/layers.ts';
import { expandServer } from './config/mcp-servers.ts';
import { type ProjectConfigFile, projectConfigSchema } from './config/schema.ts';
import { expand, mapValues } from './config/variables.ts';
import { quote } from './files/nearest.ts';
import type { Sources } from './files/sources.ts';
import type { Places } from './places.ts';
import type { Project } from './project.ts';
import { Trust } from './trust.ts';

export interface Settings {
  /** Includes the project's content whether it is trusted or not. */
  config: Config;
  /** Disabled ones too: primary first, then team, then specialists. */
  agents: Agent[];
  /** The project's instruction files, ready for a system prompt. */
  instructions: string;
  skills: Skill[];
  /** With no items there is nothing to trust. */
  trust: { fingerprint: string; items: TrustItem[] };
  /** What was found and is not supported or could not be read. */
  warnings: string[];
  /** The values of all provider keys. */
  secrets: string[];
}

interface Reading {
  places: Places;
  env: NodeJS.ProcessEnv;
  home: HomeConfig;
  sources: Sources;
  project: Project | undefined;
}

export function readSettings(reading: Reading): Settings {
  const { places, home, sources, project } = reading;
  sources.findings.include(home.sources.findings);
  const config = readConfig(reading);
  const agents = readRoster(places, sources, project);
  sources.findings.throwMistakes('invalid-config');
  const instructions = project ? readInstructions(project, places, sources) : '';
  const skills = readSkills(places, sources, project);
  const trust = (project?.trust ?? new Trust()).summary();
  const warnings = [...new Set(sources.findings.warnings)];
  return { config, agents, instructions, skills, trust, warnings, secrets: home.secrets };
}

function readConfig(reading: Reading): Config {
  const { places, home, sources, project } = reading;
  const own = project && readProjectLayer(project, sources);
  const claude = readClaudeSettings(places, sources, project);
  const ofProject: Contribution[] = own ? [...claude.contributions, own] : claude.contributions;
  if (own) project.trust.addCommands(own.file, own.content.agent);
  for (const { file, content } of ofProject) {
    for (const hook of content.hooks ?? []) project?.trust.addHook(file, hook);
    for (const [name, server] of Object.entries(content.mcpServers ?? {})) project?.trust.addServer(file, name, server);
  }

  const all = [{ file: home.layer.file, content: home.config }, ...ofProject];
  const hooks = withoutDuplicates(all.flatMap(({ content }) => content.hooks ?? []));
  const { security } = home.config;
  return {
    ...home.config,
    agent: overlay(home.config.agent, own?.content.agent),
    hooks: project ? hooks.map((hook) => withProjectDir(hook, project.folder)) : hooks,
    mcpServers: Object.fromEntries(all.flatMap((one) => Object.entries(expandedServers(one, reading)))),
    security: { ...security, deny: [...new Set([...security.deny, ...claude.deny])] },
  };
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
  return readLayer<ProjectConfigFile>(sources.yamlPath(project.cadreFolder, 'config'), projectConfigSchema, sources);
}

function expandedServers({ file, content }: Contribution, { env, sources, project }: Reading): Config['mcpServers'] {
  return mapValues(content.mcpServers ?? {}, (server, name) => {
    const variables = { ...env, CLAUDE_PROJECT_DIR: project?.folder };
    const onUnset = (variable: string): void =>
      sources.findings.warn(file, `The MCP server ${quote(name)} uses the variable ${variable}, which is not set.`);
    return expandServer(server, (text) => expand(text, variables, onUnset));
  });
}

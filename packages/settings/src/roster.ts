import { basename, join } from 'node:path';
import { AGENT_TIERS, type Agent } from '@cadre/protocol';
import { foldId, parseAgent } from './agents/agent-file.ts';
import { nameOn, type Shelf } from './claude/shelves.ts';
import { readSubagents } from './claude/subagents.ts';
import type { Sources } from './files/sources.ts';
import type { Places } from './places.ts';
import type { Project } from './project.ts';

const DEFAULT_ROSTER = ['assistant', 'engineer', 'backend', 'docs', 'frontend', 'research', 'tests'];

function templatePath(places: Places, id: string): string {
  return join(places.shipped, 'agents', `${id}.yaml`);
}

/** The files of the agents that a home has until it has an `agents/` folder. */
export function defaultAgentFiles(places: Places): string[] {
  return DEFAULT_ROSTER.map((id) => templatePath(places, id));
}

export function readTemplates(places: Places, sources: Sources): Agent[] {
  return byTier(readFolder(join(places.shipped, 'agents'), 'shipped', sources) ?? []);
}

/** A project's agent replaces the user's of the same id, which needs trust; Cadre's own files beat Claude Code's. */
export function readRoster(places: Places, sources: Sources, project: Project | undefined, shelves: Shelf[]): Agent[] {
  const home =
    readFolder(join(places.home, 'agents'), 'home', sources) ??
    readFiles(defaultAgentFiles(places), 'shipped', sources);
  const roster = byId(home);
  const addUnlessTaken = (agent: Agent): void => {
    const twin = roster.get(foldId(agent.id));
    if (twin) sources.findings.warn(agent.file, `It is not used, because ${twin.file} has the same id.`);
    else roster.set(foldId(agent.id), agent);
  };
  const read = (shelf: Shelf): Agent[] => readSubagents(shelf, sources);
  for (const agent of shelves.filter((shelf) => !shelf.project && !shelf.plugin).flatMap(read)) addUnlessTaken(agent);
  for (const shelf of shelves.filter(({ plugin }) => plugin)) {
    for (const agent of read(shelf)) addUnlessTaken({ ...agent, id: pluginAgentId(nameOn(shelf, agent.id)) });
  }
  if (!project) return byTier([...roster.values()]);

  const subagents = shelves.filter((shelf) => shelf.project).flatMap(read);
  const own = project.cadreFolder ? readFolder(join(project.cadreFolder, 'agents'), 'project', sources) : [];
  for (const [id, agent] of byId([...subagents, ...(own ?? [])])) {
    const replaced = roster.get(id);
    if (replaced && replaced.tier !== 'specialist' && agent.origin === 'claude') {
      sources.findings.warn(agent.file, `It is not used, because "${id}" is a colleague. Give it another name.`);
      continue;
    }
    if (replaced) project.trust.addAgent(agent);
    roster.set(id, agent);
  }
  return byTier([...roster.values()]);
}

/** A setting may name a template that the user has made no agent from. */
export function withTemplates(roster: Agent[], names: string[], places: Places, sources: Sources): Agent[] {
  const known = byId(roster);
  const missing = names.map(foldId).filter((id) => !known.has(id));
  if (missing.length === 0) return roster;
  return [...roster, ...readTemplates(places, sources).filter(({ id }) => missing.includes(id))];
}

/** A specialist that a rule denies leaves the roster, so that no card or team can start it either. */
export function withoutDenied(agents: Agent[], deny: string[]): Agent[] {
  const denied = deny
    .flatMap((rule) => /^run_specialist\((.+)\)$/.exec(rule)?.[1] ?? [])
    .map(pluginAgentId)
    .map(foldId);
  return agents.filter(({ id, tier }) => tier !== 'specialist' || !denied.includes(foldId(id)));
}

/** An id has no colon, so Claude Code's `plugin:name` is `plugin-name`. */
function pluginAgentId(name: string): string {
  return name.replace(/[:/]/g, '-');
}

function readFolder(folder: string, origin: Agent['origin'], sources: Sources): Agent[] | undefined {
  const names = sources.names(folder, 'mistake');
  if (!names) return undefined;
  const isYaml = (name: string): boolean => /\.ya?ml$/i.test(name);
  for (const name of names.filter((name) => !isYaml(name) && !/^readme\b/i.test(name))) {
    sources.findings.warn(join(folder, name), "It is not read: an agent's file ends in .yaml or .yml.");
  }
  const files = names.filter(isYaml).map((name) => join(folder, name));
  const agents = readFiles(files, origin, sources);
  const unique = byId(agents);
  for (const agent of agents) {
    const twin = unique.get(foldId(agent.id)) ?? agent;
    if (twin !== agent)
      sources.findings.mistake(agent.file, `${basename(twin.file)} has the same id. Rename or remove one.`);
  }
  return agents;
}

function readFiles(files: string[], origin: Agent['origin'], sources: Sources): Agent[] {
  return files.flatMap((file) => {
    const text = sources.text(file, 'mistake');
    return (text !== undefined && parseAgent(file, text, origin, sources.findings)) || [];
  });
}

function byId(agents: Agent[]): Map<string, Agent> {
  return new Map(agents.map((agent) => [foldId(agent.id), agent]));
}

function byTier(agents: Agent[]): Agent[] {
  return AGENT_TIERS.flatMap((tier) => agents.filter((agent) => agent.tier === tier));
}

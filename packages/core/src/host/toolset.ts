import type { Server } from '@cadre/mcp';
import type { Agent, Conversation } from '@cadre/protocol';
import type { ToolSpec } from '@cadre/providers';
import type { Settings, Skill } from '@cadre/settings';
import { findBrowser } from '@cadre/workspace';
import type { Tool } from '../agent/parts.ts';
import { withinBudget } from '../base/text.ts';
import { openPullRequest } from '../forge/tool.ts';
import type { Actor } from '../requests/actor.ts';
import { listedAgents } from '../requests/roster.ts';
import { ROUTER_TOOLS } from '../router/tools.ts';
import { TEAM_TOOLS } from '../team/tools.ts';
import { BACKGROUND_TOOLS } from '../tools/background.ts';
import { findTools, overBudget, USE_TOOL, useTool } from '../tools/catalogue.ts';
import { equipped } from '../tools/clearance.ts';
import { instructionsOf, servedBy } from '../tools/mcp.ts';
import { MEMORY_TOOLS } from '../tools/memory.ts';
import { canDelegate, covers, toolNamesFor } from '../tools/offer.ts';
import { REACH_TOOLS } from '../tools/reach.ts';
import { READING_TOOLS } from '../tools/reading.ts';
import { runCommand } from '../tools/run-command.ts';
import type { Kit, ToolDefinition } from '../tools/tool.ts';
import { askUserTool } from '../tools/user.ts';
import { viewPageTool } from '../tools/view-page.ts';
import { WRITING_TOOLS } from '../tools/writing.ts';
import type { Services } from './services.ts';

const BUILT_IN = [
  ...[...READING_TOOLS, ...WRITING_TOOLS, runCommand, ...BACKGROUND_TOOLS, ...REACH_TOOLS],
  ...[...ROUTER_TOOLS, ...TEAM_TOOLS, ...MEMORY_TOOLS, askUserTool, openPullRequest],
];

export interface Toolset {
  /** Those in the prompt. */
  specs: ToolSpec[];
  skills: Skill[];
  serverInstructions: string[];
  /** All that can be called. */
  equip(kit: Kit): Map<string, Tool>;
}

/** An MCP server is started only for an agent that may use it. */
function serversFor({ tools }: Agent, { config }: Settings, folder: string): Server[] {
  return Object.entries(config.mcpServers)
    .filter(
      ([name]) => tools?.some((entry) => entry.startsWith(`mcp__${name}`) || covers(entry, `mcp__${name}`)) ?? true,
    )
    .map(([name, server]) => ({ name, config: server, folder }));
}

async function offeredTools(
  services: Services,
  conversation: Conversation,
  settings: Settings,
  agent: Agent,
  served: ToolDefinition[],
): Promise<ToolDefinition[]> {
  const all = new Map([...BUILT_IN, ...served].map((tool) => [tool.name, tool]));
  const names = toolNamesFor(agent, conversation, {
    mcp: served.map(({ name }) => name),
    hasSkills: settings.skills.length > 0,
    // With `/team`, the user can make a lead of a colleague that cannot delegate.
    leadsTeam: !conversation.parentId && (await services.store.read.teams.count({ leadId: conversation.id })) > 0,
  });
  if (names.includes(viewPageTool.name) && findBrowser(services.env)) all.set(viewPageTool.name, viewPageTool);
  return names.flatMap((name) => all.get(name) ?? []);
}

/** What does not fit the prompt is left to `find_tools`. */
export async function toolsetFor(
  services: Services,
  { conversation, signal }: Actor,
  settings: Settings,
  agent: Agent,
  notes: Set<string>,
): Promise<Toolset> {
  const servers = serversFor(agent, settings, conversation.project);
  const served = await servedBy(services.mcp, servers, signal, (note) => notes.add(services.shell.secrets.mask(note)));
  const servedTools = served.flatMap(({ tools }) => tools);
  const offered = await offeredTools(services, conversation, settings, agent, servedTools);
  const deferred = overBudget(offered.filter(({ name }) => name.startsWith('mcp__')));
  const skills = withinBudget(settings.skills, ({ name, description }) => name + description);
  const others = canDelegate(offered.map(({ name }) => name))
    ? settings.agents.filter(({ id, enabled }) => enabled && id !== agent.id)
    : [];
  const isLarge =
    deferred.length > 0 || skills.length < settings.skills.length || listedAgents(others).length < others.length;
  const shown = offered.filter((tool) => !deferred.includes(tool));
  if (isLarge) shown.push(findTools({ tools: deferred, agents: others, skills: settings.skills }));
  return {
    specs: [...shown.map(({ spec }) => spec), ...(deferred.length > 0 ? [USE_TOOL] : [])],
    skills,
    serverInstructions: instructionsOf(served, offered),
    equip(kit) {
      const entriesOf = (tools: ToolDefinition[]): [string, Tool][] =>
        tools.map((tool) => [tool.name, equipped(tool, kit)]);
      const found = new Map(entriesOf(deferred));
      const all = new Map(entriesOf(shown));
      return found.size > 0 ? new Map([...all, [USE_TOOL.name, useTool(found)], ...found]) : all;
    },
  };
}

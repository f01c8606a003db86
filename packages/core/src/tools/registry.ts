import type { Agent } from '@cadre/protocol';
import type { Settings } from '@cadre/settings';
import { ROUTER_TOOLS } from '../router/tools.ts';
import type { Actor } from '../site/actor.ts';
import { TEAM_TOOLS } from '../team/tools.ts';
import { FILE_TOOLS } from './files.ts';
import { MEMORY_TOOLS } from './memory.ts';
import { covers, toolNamesFor } from './offer.ts';
import { REACH_TOOLS } from './reach.ts';
import { runCommand } from './run-command.ts';
import type { Tool } from './tool.ts';

const BUILT_IN = [...FILE_TOOLS, runCommand, ...REACH_TOOLS, ...ROUTER_TOOLS, ...TEAM_TOOLS, ...MEMORY_TOOLS];

/** An MCP server is started only for an agent that may use it. One that fails costs a note. */
export async function offeredTools(
  { services, conversation }: Actor,
  settings: Settings,
  agent: Agent,
  notes: Set<string>,
): Promise<Map<string, Tool>> {
  const wanted = Object.entries(settings.config.mcpServers).filter(
    ([server]) =>
      agent.tools?.some((entry) => entry.startsWith(`mcp__${server}`) || covers(entry, `mcp__${server}`)) ?? true,
  );
  const served = await services.mcp.toolsOf(wanted, conversation.project, (note) => notes.add(note));
  const all = new Map([...BUILT_IN, ...served].map((tool) => [tool.name, tool]));
  const names = toolNamesFor(agent, conversation, {
    mcp: served.map(({ name }) => name),
    hasSkills: settings.skills.length > 0,
    // With `/team`, the user can make a lead of a colleague that cannot delegate.
    leadsTeam: !conversation.parentId && (await services.store.read.teams.count({ leadId: conversation.id })) > 0,
  });
  return new Map(names.flatMap((name) => (all.has(name) ? [[name, all.get(name) as Tool]] : [])));
}

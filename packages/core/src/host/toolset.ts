import type { Agent, Conversation } from '@cadre/protocol';
import type { Settings } from '@cadre/settings';
import { ROUTER_TOOLS } from '../router/tools.ts';
import { TEAM_TOOLS } from '../team/tools.ts';
import { FILE_TOOLS } from '../tools/files.ts';
import { MEMORY_TOOLS } from '../tools/memory.ts';
import { covers, toolNamesFor } from '../tools/offer.ts';
import { REACH_TOOLS } from '../tools/reach.ts';
import { runCommand } from '../tools/run-command.ts';
import type { ToolDefinition } from '../tools/tool.ts';
import type { Services } from './services.ts';

const BUILT_IN = [...FILE_TOOLS, runCommand, ...REACH_TOOLS, ...ROUTER_TOOLS, ...TEAM_TOOLS, ...MEMORY_TOOLS];

/** An MCP server is started only for an agent that may use it. One that fails costs a note. */
export async function offeredTools(
  services: Services,
  conversation: Conversation,
  settings: Settings,
  agent: Agent,
  notes: Set<string>,
): Promise<ToolDefinition[]> {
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
  return names.flatMap((name) => all.get(name) ?? []);
}

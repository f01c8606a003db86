import { hash } from 'node:crypto';
import type { McpServers, ServedTool, Server } from '@cadre/mcp';
import { messageOf } from '@cadre/protocol';
import { unlessAborted } from '@cadre/providers';
import * as z from 'zod';
import { clip } from '../base/text.ts';
import type { ToolDefinition } from './tool.ts';

const MAX_NAME = 64;
/** In characters: what a prompt spends on the instructions of one server, and of all. */
const MAX_INSTRUCTIONS = 2048;
const INSTRUCTIONS_BUDGET = 8192;

/** What one MCP server gives an agent. */
export interface Served {
  name: string;
  tools: ToolDefinition[];
  instructions: string;
}

/** Providers take only short, plain names. One that has to be altered gets a hash, to stay unique. */
function offeredName(server: string, tool: string): string {
  const name = `mcp__${server}__${tool}`;
  const plain = name.replace(/[^\w-]/g, '_');
  if (plain === name && name.length <= MAX_NAME) return name;
  return `${plain.slice(0, MAX_NAME - 7)}_${hash('sha1', name).slice(0, 6)}`;
}

function toolOf(mcp: McpServers, server: Server, served: ServedTool): ToolDefinition {
  const name = offeredName(server.name, served.name);
  const { description, inputSchema: parameters, isReadOnly } = served;
  return {
    name,
    description,
    spec: { name, description, parameters },
    schema: z.record(z.string(), z.unknown()),
    writes: !isReadOnly,
    assess: async () => ({ why: `It is a tool of the MCP server ${server.name}.` }),
    needs: ['actor'],
    async run(args, { actor: { signal } }, call) {
      if (call.mark)
        return { text: 'Interrupted: Cadre was restarted during this call, and has not made it again.', isError: true };
      const connection = await unlessAborted(mcp.connect(server), signal);
      await call.begin('started');
      return connection.call(served.name, args, signal);
    },
  };
}

/** A server that cannot be used costs a note. */
export async function servedBy(
  mcp: McpServers,
  servers: Server[],
  signal: AbortSignal,
  note: (problem: string) => void,
): Promise<Served[]> {
  const all = servers.map(async (server) => {
    try {
      const { tools, instructions } = await mcp.connect(server);
      return { name: server.name, instructions, tools: tools.map((served) => toolOf(mcp, server, served)) };
    } catch (error) {
      note(`mcp-server-unavailable: ${server.name}: ${messageOf(error)}`);
      return [];
    }
  });
  return (await unlessAborted(Promise.all(all), signal)).flat();
}

/** Those of the servers of which the agent has a tool. */
export function instructionsOf(served: Served[], offered: ToolDefinition[]): string[] {
  const used = served.filter(({ tools, instructions }) => instructions && tools.some((tool) => offered.includes(tool)));
  const most = Math.min(MAX_INSTRUCTIONS, INSTRUCTIONS_BUDGET / used.length);
  return used.map(
    ({ name, instructions }) => `The MCP server ${name} says, of its own tools only:\n${clip(instructions, most)}`,
  );
}

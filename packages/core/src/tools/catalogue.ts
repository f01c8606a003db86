import { type Agent, CadreError } from '@cadre/protocol';
import type { ToolSpec } from '@cadre/providers';
import type { Skill } from '@cadre/settings';
import * as z from 'zod';
import type { Tool } from '../agent/parts.ts';
import { clip } from '../base/text.ts';
import { isColleague } from '../requests/roster.ts';
import { understood } from './arguments.ts';
import { defineTool, type ToolDefinition, text, unsaid } from './tool.ts';

/** In characters: what a prompt spends on MCP tools, and on the names of those that it leaves out. */
const TOOL_BUDGET = 8000;
const NAMES_BUDGET = 1200;
const MOST_TOOLS = 30;
const USUAL_FOUND = 5;

/** What is too much for a prompt. */
export interface Catalogue {
  tools: ToolDefinition[];
  agents: Agent[];
  skills: Skill[];
}

function byServer(tools: ToolDefinition[]): [server: string, ToolDefinition[]][] {
  const serverOf = ({ name }: ToolDefinition): string => name.split('__', 2).join('__');
  return [...new Set(tools.map(serverOf))].map((server) => [server, tools.filter((tool) => serverOf(tool) === server)]);
}

/** The MCP tools that stay out of the prompt. A server is in or out as a whole, and the small ones are in. */
export function overBudget(served: ToolDefinition[]): ToolDefinition[] {
  const servers = byServer(served).map(([, tools]) => ({
    tools,
    size: JSON.stringify(tools.map(({ spec }) => spec)).length,
  }));
  let [size, count] = [0, 0];
  return servers
    .sort((a, b) => a.size - b.size)
    .flatMap((server) => {
      [size, count] = [size + server.size, count + server.tools.length];
      return size > TOOL_BUDGET || count > MOST_TOOLS ? server.tools : [];
    });
}

function namesByServer(tools: ToolDefinition[]): string[] {
  const servers = byServer(tools);
  return servers.map(([server, own]) => {
    const names = own.map(({ name }) => name.slice(server.length + 2)).join(' ');
    const most = NAMES_BUDGET / servers.length;
    return `${server}: ${names.length > most ? names.slice(0, most).replace(/\S*$/, '…') : names}`;
  });
}

interface Entry {
  name: string;
  about: string;
  shown: string;
}

function entriesOf({ tools, agents, skills }: Catalogue): Entry[] {
  return [
    ...tools.map(({ name, spec: { description, parameters } }) => ({
      name,
      about: description,
      shown: `Tool ${name}, for use_tool: ${clip(description, 2000)}\n${JSON.stringify(parameters)}`,
    })),
    ...agents.map((agent) => ({
      name: agent.id,
      about: agent.role,
      shown: `${isColleague(agent) ? 'Colleague' : 'Specialist'} ${agent.id}: ${agent.role}`,
    })),
    ...skills.map(({ name, description }) => ({
      name,
      about: description,
      shown: `Skill ${name}, for load_skill: ${description}`,
    })),
  ];
}

/** A word counts for more the fewer entries have it, and most in a name. */
function search(entries: Entry[], query: string): Entry[] {
  const words = new Set(
    query
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu)
      ?.slice(0, 50),
  );
  const scored = entries.map((entry) => ({ entry, score: query.split(/[\s,:]+/).includes(entry.name) ? 100 : 0 }));
  for (const word of words) {
    const stem = word.length > 4 ? word.replace(/(ing|es|s)$/, '') : word;
    const holders = scored.filter(({ entry }) => `${entry.name} ${entry.about}`.toLowerCase().includes(stem));
    const weight = Math.log(1 + entries.length / holders.length);
    for (const each of holders) each.score += each.entry.name.toLowerCase().includes(stem) ? 2 * weight : weight;
  }
  const found = scored.filter(({ score }) => score > 0);
  return found.sort((a, b) => b.score - a.score || a.entry.name.length - b.entry.name.length).map(({ entry }) => entry);
}

export function findTools(catalogue: Catalogue): ToolDefinition {
  return defineTool({
    name: 'find_tools',
    description: [
      'Search by keywords for the tools, agents and skills that are not listed.',
      ...namesByServer(catalogue.tools),
    ].join('\n'),
    args: () => ({ query: text(), limit: unsaid(z.int().min(1).max(20)) }),
    needs: [],
    async run({ query, limit = USUAL_FOUND }) {
      const found = search(entriesOf(catalogue), query).slice(0, limit);
      return found.map(({ shown }) => shown).join('\n\n') || 'Nothing matches. Try other words.';
    },
  });
}

/** One fixed tool for all that are found, so that finding one changes no prompt and loses no cache. */
export const USE_TOOL: ToolSpec = {
  name: 'use_tool',
  description: 'Call a tool that find_tools has shown you.',
  parameters: {
    type: 'object',
    properties: { name: { type: 'string' }, args: { type: 'object', additionalProperties: true } },
    required: ['name', 'args'],
  },
};

export function useTool(tools: ReadonlyMap<string, Tool>): Tool {
  return {
    async run({ name, ...rest }, call) {
      const tool = tools.get(String(name));
      if (!tool)
        throw new CadreError(
          'invalid-input',
          `use_tool has no tool ${name}. Use find_tools, or call a listed tool directly.`,
        );
      const given = z
        .record(z.string(), z.unknown())
        .safeParse(
          understood(rest.args ?? rest.arguments ?? rest.input ?? rest.parameters ?? rest, { type: 'object' }, []),
        );
      if (!given.data) throw new CadreError('invalid-input', 'args must be an object.');
      return tool.run(given.data, call);
    },
  };
}

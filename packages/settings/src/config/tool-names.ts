import { TOOL_ALIASES, TOOL_GROUPS } from '@cadre/protocol';
import { quote, suggest } from '../files/nearest.ts';

export function isMcpName(name: string): boolean {
  return /^mcp__[^\s(),]+$/.test(name);
}

/** The one spelling of a tool's name. `mcp__server__*` is `mcp__server`. */
export function canonicalTool(name: string): string {
  if (isMcpName(name)) return name.replace(/^(mcp__.+)__\*$/, '$1');
  return TOOL_ALIASES.get(name.toLowerCase()) ?? name.toLowerCase();
}

export function toolNames(): string[] {
  return [...new Set(Object.values(TOOL_GROUPS).flat())];
}

export function toolProblem(name: string): string | undefined {
  if (isMcpName(name) || toolNames().includes(canonicalTool(name))) return undefined;
  return `names ${quote(name)}, which is not a tool. ${suggest(name, toolNames())}`;
}

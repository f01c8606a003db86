import { CLAUDE_TOOLS } from '@cadre/protocol';
import { canonicalTool, isMcpName, toolNames } from '../config/tool-names.ts';

export interface ToolEntry {
  /** Cadre's name for the tool, if it has one like it. */
  tool?: string;
  /** What the entry narrows the tool to, as in `Bash(git diff*)`. */
  pattern?: string;
}

/** Reads `Name`, `Name(pattern)` and the `Name:pattern` that some files have. Anything after the name narrows it. */
export function parseEntry(entry: string): ToolEntry {
  const [, name = '', rest = ''] = /^([^\s(:]*)\s*(.*)$/s.exec(entry.trim()) ?? [];
  const pattern = rest.replace(/^:|^\((.*)\)$/s, '$1').trim();
  return { tool: cadreTool(name), pattern: rest === '' || pattern === '*' ? undefined : pattern };
}

/** The entries of a list or a comma-separated string. Any other value gives nothing, so that it is not misread. */
export function splitEntries(value: unknown): string[] | undefined {
  const parts = [value ?? []].flat();
  if (!parts.every((part) => typeof part === 'string')) return undefined;
  // Joined first, since YAML splits `[Agent(a, b)]` at the comma.
  return splitOutsideBrackets(parts.join(','), /[,\n]/)
    .map((entry) => entry.replace(/^(- |\[)?\s*["']?|["']?\]?$/g, ''))
    .flatMap((entry) => {
      const words = splitOutsideBrackets(entry, /\s/);
      return words.every((word) => parseEntry(word).tool) ? words : [entry];
    });
}

function cadreTool(name: string): string | undefined {
  if (isMcpName(name) || toolNames().includes(canonicalTool(name))) return canonicalTool(name);
  return Object.entries(CLAUDE_TOOLS).find(([theirs]) => theirs.toLowerCase() === name.toLowerCase())?.[1];
}

function splitOutsideBrackets(text: string, separator: RegExp): string[] {
  const parts = [''];
  let depth = 0;
  for (const character of text) {
    depth += Number(character === '(') - Number(character === ')');
    if (depth === 0 && separator.test(character)) parts.push('');
    else parts[parts.length - 1] += character;
  }
  return parts.map((part) => part.trim()).filter(Boolean);
}

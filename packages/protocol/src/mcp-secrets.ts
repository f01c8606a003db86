import { CadreError } from './errors.ts';
import type { McpServerEdit } from './mcp.ts';

// Apart from mcp.ts, whose schemas the web app must not load.

/** Reads a program's variables, `NAME=value`, or an address's headers, `Name: value`. */
export function mcpSecretsIn(lines: string[], type: McpServerEdit['type']): Record<string, string> {
  const [form, example] =
    type === 'stdio' ? [/^(\w+)=(.*)$/s, 'variable as NAME=value'] : [/^([\w-]+):\s*(.*)$/s, 'header as Name: value'];
  const pairs = lines.map((line) => {
    const [, name, value = ''] = form.exec(line.trim()) ?? [];
    if (!name) throw new CadreError('invalid-input', `Write each ${example}.`);
    return [name, value];
  });
  return Object.fromEntries(pairs);
}

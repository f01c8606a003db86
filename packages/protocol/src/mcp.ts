import * as z from 'zod';
import { CadreError } from './errors.ts';

const Transport = z.enum(['stdio', 'http', 'sse']);

/** Its settings are given as they are written, less all that may be secret. */
export const McpServerSummary = z.object({
  name: z.string(),
  /** The file that names it. Only those in the home's config can be edited. */
  file: z.string(),
  isEditable: z.boolean(),
  type: Transport,
  /** The program and its arguments, or the address. */
  target: z.array(z.string()),
  /** The names of a program's variables, or of an address's headers. */
  secretNames: z.array(z.string()),
  oauth: z.object({ clientId: z.string().optional(), callbackPort: z.number().optional() }),
  state: z.enum(['not-started', 'starting', 'ready', 'needs-sign-in', 'needs-trust', 'failed']),
  problem: z.string().nullable(),
  isSignedIn: z.boolean(),
  tools: z.array(z.object({ name: z.string(), description: z.string(), isReadOnly: z.boolean() })),
});
export type McpServerSummary = z.infer<typeof McpServerSummary>;
export type McpState = McpServerSummary['state'];

export const McpServerEdit = z.strictObject({
  type: Transport,
  target: z.array(z.string().max(10_000)).min(1).max(200),
  /** Variables or headers. Null removes one, and one that is left out stays. They are never sent back. */
  secrets: z.record(z.string().min(1).max(200), z.string().max(10_000).nullable()).optional(),
  oauth: z
    .strictObject({
      clientId: z.string().max(2000).nullish(),
      clientSecret: z.string().max(10_000).nullish(),
      callbackPort: z.int().nullish(),
    })
    .optional(),
});
export type McpServerEdit = z.infer<typeof McpServerEdit>;

export const MCP_STATE_NAMES: Record<McpState, string> = {
  'not-started': 'Not started',
  starting: 'Starting',
  ready: 'Ready',
  'needs-sign-in': 'Needs sign-in',
  'needs-trust': 'Needs trust',
  failed: 'Failed',
};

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

import * as z from 'zod';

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

import type { McpOrigin, McpServerConfig } from '@cadre/protocol';
import * as z from 'zod';
import { choice, numeric, once, section, words } from '../files/fields.ts';
import { mapValues } from './variables.ts';

/** A port or a flag is often written without quotes. */
const scalar = (): z.ZodType<string> =>
  z.preprocess(
    (value) => (typeof value === 'number' || typeof value === 'boolean' ? String(value) : value),
    z.string(),
  );

const hasEntries = (collection: object): boolean => Object.keys(collection).length > 0;

export const serverShape = once(() => ({
  type: choice(['stdio', 'http', 'streamable-http', 'sse']).optional(),
  command: words().optional(),
  args: z.array(scalar()).optional(),
  env: z.record(z.string(), scalar()).optional(),
  url: words().optional(),
  headers: z.record(z.string(), scalar()).optional(),
  oauth: section({
    clientId: scalar().optional(),
    clientSecret: scalar().optional(),
    callbackPort: numeric(z.int().min(1).max(65_535)).optional(),
    scopes: words().optional(),
  }).optional(),
}));
type ServerEntry = z.output<z.ZodObject<ReturnType<typeof serverShape>>>;

export function toServer(entry: ServerEntry, context: z.RefinementCtx): McpServerConfig {
  const { type = 'stdio', command, args = [], env = {}, url, headers = {}, oauth } = entry;
  const refuse = (key: string, message: string): never => {
    context.addIssue({ code: 'custom', path: [key], message });
    return z.NEVER;
  };
  if (type === 'stdio') {
    if (url || oauth || hasEntries(headers))
      return refuse('type', 'must be http or sse for a server with a url or headers.');
    return command ? { type, command, args, env } : refuse('command', 'needs a value: the program that is the server.');
  }
  if (command || hasEntries(args) || hasEntries(env))
    return refuse('type', 'must be stdio for a server with a command, args or env.');
  return url
    ? { type: type === 'sse' ? 'sse' : 'http', url, headers, ...(oauth && { oauth }) }
    : refuse('url', 'needs a value.');
}

export function expandServer(server: McpServerConfig, fill: (text: string) => string): McpServerConfig {
  if (server.type === 'stdio')
    return { ...server, command: fill(server.command), args: server.args.map(fill), env: mapValues(server.env, fill) };
  const { clientId, clientSecret } = server.oauth ?? {};
  const oauth = clientId
    ? { ...server.oauth, clientId: fill(clientId), clientSecret: fill(clientSecret ?? '') || undefined }
    : undefined;
  return { ...server, url: fill(server.url), headers: mapValues(server.headers, fill), ...(oauth && { oauth }) };
}

/** Of the files that name a server, the last counts. */
export function originsOf(
  files: { file: string; content: { mcpServers?: Record<string, McpServerConfig> } }[],
  homeConfig: string,
): Record<string, McpOrigin> {
  const origins = files.map(({ file, content }) =>
    mapValues(content.mcpServers ?? {}, (written) => ({ file, written, isInHomeConfig: file === homeConfig })),
  );
  return Object.fromEntries(origins.flatMap((named) => Object.entries(named)));
}

import type { McpServerConfig } from '@cadre/protocol';
import * as z from 'zod';
import { choice, once, words } from '../files/fields.ts';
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
}));
type ServerEntry = z.output<z.ZodObject<ReturnType<typeof serverShape>>>;

export function toServer(entry: ServerEntry, context: z.RefinementCtx): McpServerConfig {
  const { type = 'stdio', command, args = [], env = {}, url, headers = {} } = entry;
  const refuse = (key: string, message: string): never => {
    context.addIssue({ code: 'custom', path: [key], message });
    return z.NEVER;
  };
  if (type === 'stdio') {
    if (url || hasEntries(headers)) return refuse('type', 'must be http or sse for a server with a url or headers.');
    return command ? { type, command, args, env } : refuse('command', 'needs a value: the program that is the server.');
  }
  if (command || hasEntries(args) || hasEntries(env))
    return refuse('type', 'must be stdio for a server with a command, args or env.');
  return url ? { type: type === 'sse' ? 'sse' : 'http', url, headers } : refuse('url', 'needs a value.');
}

export function expandServer(server: McpServerConfig, fill: (text: string) => string): McpServerConfig {
  return server.type === 'stdio'
    ? { ...server, command: fill(server.command), args: server.args.map(fill), env: mapValues(server.env, fill) }
    : { ...server, url: fill(server.url), headers: mapValues(server.headers, fill) };
}

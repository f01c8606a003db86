import * as z from 'zod';
import { McpServerEdit, McpServerSummary } from '../mcp.ts';
import { done, maybeInProject, type Route } from './route.ts';

export const mcpRoutes = {
  'GET /mcp-servers': {
    summary: 'The MCP servers, with their state and tools. It starts none',
    query: maybeInProject,
    response: z.object({ servers: z.array(McpServerSummary) }),
  },
  'POST /mcp-servers': {
    summary: 'Adds a server to the home’s config',
    body: McpServerEdit.extend({ name: z.string() }),
    status: 201,
    response: done,
  },
  'PUT /mcp-servers/:id': {
    summary: 'Edits a server of the home’s config. Another host needs its secrets anew',
    body: McpServerEdit,
    response: done,
  },
  'DELETE /mcp-servers/:id': { summary: 'Removes a server and its sign-in', response: done },
  'POST /mcp-servers/:id/reconnect': {
    summary: 'Starts a server anew, and answers when it is ready or has failed',
    query: maybeInProject,
    response: done,
  },
  'POST /mcp-servers/:id/sign-in': {
    summary: 'Begins a sign-in, to which the user agrees at `url`. The browser comes back to `page`, if it can',
    query: maybeInProject,
    body: z.object({ page: z.url({ protocol: /^https?$/ }).optional() }),
    response: z.object({ url: z.string(), returnsToPage: z.boolean() }),
  },
  'DELETE /mcp-servers/:id/sign-in': { summary: 'Deletes a server’s tokens', query: maybeInProject, response: done },
  'POST /mcp-sign-ins': {
    summary: 'Finishes a sign-in, with the address that the browser was sent to',
    body: z.object({ address: z.string().max(20_000) }),
    response: done,
  },
} as const satisfies Record<string, Route>;

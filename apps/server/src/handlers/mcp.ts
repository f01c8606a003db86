import type { Cadre } from '@cadre/core';
import type { HandlersUnder } from './handler.ts';

export function mcpHandlers({ mcp }: Cadre): HandlersUnder<'mcp'> {
  return {
    'GET /mcp-servers': async ({ query }) => ({ servers: await mcp.list(query.cwd) }),
    'POST /mcp-servers': ({ body: { name, ...edit } }) => mcp.add(name, edit),
    'PUT /mcp-servers/:id': ({ id, body }) => mcp.edit(id, body),
    'DELETE /mcp-servers/:id': ({ id }) => mcp.remove(id),
    'POST /mcp-servers/:id/reconnect': ({ id, query }) => mcp.reconnect(id, query.cwd),
    'POST /mcp-servers/:id/sign-in': async ({ id, query, body }) => {
      const { url, returnsToPage } = await mcp.beginSignIn(id, query.cwd, body.page);
      return { url, returnsToPage };
    },
    'DELETE /mcp-servers/:id/sign-in': ({ id, query }) => mcp.signOut(id, query.cwd),
    'POST /mcp-sign-ins': ({ body }) => mcp.finishSignIn(body.address),
  };
}

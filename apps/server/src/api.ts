import type { Cadre } from '@cadre/core';
import { CadreError, Failure, type Route, type RouteName, routes } from '@cadre/protocol';
import { type Context, Hono, type MiddlewareHandler } from 'hono';
import { describeRoute, openAPIRouteHandler, resolver, validator } from 'hono-openapi';
import * as z from 'zod';
import { sendAttachment } from './attachments.ts';
import { limitedBody } from './body.ts';
import { eventStream } from './events.ts';
import { refuse } from './failures.ts';
import { jsonOnly, signedIn } from './guard.ts';
import { handlersFor } from './handlers/index.ts';

const MAX_ISSUES_TOLD = 10;
export const API_ROOT = '/api/v1';

function validated(part: 'query' | 'json', schema: z.ZodType | undefined): MiddlewareHandler[] {
  if (!schema) return [];
  return [
    validator(part, schema, (result) => {
      if (!result.success)
        throw new CadreError('invalid-input', z.prettifyError({ issues: result.error.slice(0, MAX_ISSUES_TOLD) }));
    }),
  ];
}

function described({ summary, status, response }: Route): MiddlewareHandler {
  const json = (description: string, schema: z.ZodType) => ({
    description,
    content: { 'application/json': { schema: resolver(schema) } },
  });
  return describeRoute({
    summary,
    responses: {
      [status ?? 200]: json(summary, response),
      '4XX': json('The cause and the cure', z.object({ error: Failure })),
    },
  });
}

export function createApi(cadre: Cadre, { token, version }: { token: string; version: string }): Hono {
  const api = new Hono();
  const health = {
    summary: 'Whether the server is up; needs no token',
    response: z.object({ status: z.literal('ok') }),
  };
  api.get('/health', described(health), (c) => c.json({ status: 'ok' }));

  api.use(signedIn(token), jsonOnly);

  const streamed = { description: 'Server-sent events', content: { 'text/event-stream': {} } };
  api.get(
    '/events',
    describeRoute({ summary: 'Every event; resumable with Last-Event-ID', responses: { 200: streamed } }),
    (c) => eventStream(cadre, c),
  );

  const bytes = { description: 'An image, or else a download', content: { '*/*': {} } };
  api.get(
    '/conversations/:id/entries/:seq{[0-9]+}/attachments/:index{[0-9]+}',
    describeRoute({ summary: 'The bytes of an attachment of a message or a tool result', responses: { 200: bytes } }),
    (c) => sendAttachment(cadre, c),
  );

  const handlers = handlersFor(cadre);
  for (const [name, route] of Object.entries<Route>(routes)) {
    const [method, path] = name.split(' ') as [string, string];
    const handle = handlers[name as RouteName] as (input: object) => unknown;
    api.on(
      method,
      path,
      described(route),
      ...(route.body ? limitedBody(route.maxValues) : []),
      ...validated('query', route.query),
      ...validated('json', route.body),
      async (c: Context) => {
        const input = {
          id: c.req.param('id'),
          signal: c.req.raw.signal,
          query: c.req.valid('query' as never),
          body: c.req.valid('json' as never),
        };
        return c.json((await handle(input)) ?? {}, route.status ?? 200);
      },
    );
  }

  api.get(
    '/openapi.json',
    openAPIRouteHandler(api, {
      documentation: {
        info: { title: 'Cadre', version },
        servers: [{ url: API_ROOT }],
        components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } } },
        security: [{ token: [] }],
      },
    }),
  );
  api.all('*', (c) =>
    refuse(c, 404, 'not-found', `There is no route ${c.req.method} ${c.req.path}. See ${API_ROOT}/openapi.json.`),
  );
  return api;
}

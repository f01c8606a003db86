import { hash, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { serve } from '@hono/node-server';
import { Hono } from 'hono';
import { onTestFinished } from 'vitest';

async function listen(app: Hono) {
  const server = serve({ fetch: app.fetch, port: 0, hostname: '127.0.0.1', overrideGlobalObjects: false });
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

/**
 * An MCP server and, at another port, its authorization server, whose user always agrees.
 * Codes and refresh tokens are good once. Its tool `whoami` gives away the token that it was called with.
 */
export async function openGuardedServer() {
  const [guarded, authority] = [new Hono(), new Hono()];
  const [origin, issuer] = await Promise.all([listen(guarded), listen(authority)]);
  const url = `${origin}/mcp`;
  const clients = new Map([
    ['by-hand', { redirect: /^http:\/\/localhost:\d+\/callback$/, secret: 'client-secret-77ab01' }],
  ]);
  const codes = new Map<string, Record<string, string>>();
  const [accessTokens, refreshTokens] = [new Set<string>(), new Map<string, string>()];
  const seen = { grants: [] as string[], issued: [] as string[], atAuthority: [] as string[] };

  authority.use(async (c, next) => {
    seen.atAuthority.push(JSON.stringify(c.req.header()));
    await next();
  });
  authority.get('/.well-known/oauth-authorization-server', (c) =>
    c.json({
      issuer,
      authorization_endpoint: `${issuer}/authorize`,
      token_endpoint: `${issuer}/token`,
      registration_endpoint: `${issuer}/register`,
      response_types_supported: ['code'],
      code_challenge_methods_supported: ['S256'],
      token_endpoint_auth_methods_supported: ['none', 'client_secret_post'],
      authorization_response_iss_parameter_supported: true,
    }),
  );
  authority.post('/register', async (c) => {
    const [client, id] = [await c.req.json(), randomUUID()];
    clients.set(id, { redirect: new RegExp(`^${client.redirect_uris[0]}$`), secret: '' });
    return c.json({ ...client, client_id: id }, 201);
  });
  authority.get('/authorize', (c) => {
    const [asked, code] = [c.req.query(), randomUUID()];
    const isSound =
      asked.state && asked.code_challenge_method === 'S256' && asked.resource === url && asked.scope === 'notes';
    if (!isSound || !clients.get(asked.client_id)?.redirect.test(asked.redirect_uri))
      return c.text('Bad request.', 400);
    codes.set(code, asked);
    return c.redirect(`${asked.redirect_uri}?${new URLSearchParams({ code, state: asked.state, iss: issuer })}`);
  });
  authority.post('/token', async (c) => {
    const given = Object.fromEntries(new URLSearchParams(await c.req.text()));
    if (clients.get(given.client_id)?.secret !== (given.client_secret ?? ''))
      return c.json({ error: 'invalid_client' }, 401);
    const asked = codes.get(given.code);
    const isOwed =
      given.grant_type === 'refresh_token'
        ? refreshTokens.get(given.refresh_token) === given.client_id && refreshTokens.delete(given.refresh_token)
        : codes.delete(given.code) &&
          asked?.code_challenge === hash('sha256', given.code_verifier, 'base64url') &&
          asked.client_id === given.client_id &&
          asked.redirect_uri === given.redirect_uri;
    if (!isOwed || given.resource !== url) return c.json({ error: 'invalid_grant' }, 400);
    const [access, refresh] = [randomUUID(), randomUUID()];
    accessTokens.add(access);
    refreshTokens.set(refresh, given.client_id);
    seen.grants.push(given.grant_type);
    seen.issued.push(access, refresh);
    return c.json({ access_token: access, refresh_token: refresh, token_type: 'Bearer', expires_in: 3600 });
  });

  guarded.get('/about', (c) => c.json({ resource: url, authorization_servers: [issuer] }));
  guarded.all('/mcp', async (c) => {
    const token = c.req.header('authorization')?.replace('Bearer ', '') ?? '';
    if (!accessTokens.has(token))
      return c.text('', 401, { 'www-authenticate': `Bearer resource_metadata="${origin}/about", scope="notes"` });
    if (c.req.method !== 'POST') return c.text('', 405);
    const { id, method, params } = await c.req.json();
    const result = {
      initialize: {
        protocolVersion: params?.protocolVersion,
        capabilities: { tools: {} },
        serverInfo: { name: 'notes', version: '1' },
        instructions: 'Ask who you are first.',
      },
      'tools/list': {
        tools: [
          {
            name: 'whoami',
            description: 'Names <b>you</b>.',
            inputSchema: { type: 'object' },
            annotations: { readOnlyHint: true },
          },
        ],
      },
      'tools/call': { content: [{ type: 'text', text: `Kim, by ${token}` }], structuredContent: { user: 7 } },
    }[method];
    return id === undefined ? c.body(null, 202) : c.json({ jsonrpc: '2.0', id, result });
  });

  return {
    url,
    seen,
    expire: () => accessTokens.clear(),
    revoke() {
      accessTokens.clear();
      refreshTokens.clear();
    },
    /** Where the browser is sent once the user has agreed. */
    agree: async (page: string) => (await fetch(page, { redirect: 'manual' })).headers.get('location') ?? '',
  };
}

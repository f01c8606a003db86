import type { Cadre } from '@cadre/core';
import { serveStatic } from '@hono/node-server/serve-static';
import { Hono, type MiddlewareHandler } from 'hono';
import { secureHeaders } from 'hono/secure-headers';
import { API_ROOT, createApi } from './api.ts';
import { failureHandler } from './failures.ts';
import { sameSite, signIn } from './guard.ts';

const CONTENT_SECURITY_POLICY = {
  defaultSrc: ["'self'"],
  styleSrc: ["'self'", "'unsafe-inline'"],
  imgSrc: ["'self'", 'data:', 'blob:'],
  objectSrc: ["'none'"],
  baseUri: ["'none'"],
  formAction: ["'self'"],
  frameAncestors: ["'none'"],
};

function cached(policy: string): MiddlewareHandler {
  return (c, next) => {
    c.header('cache-control', policy);
    return next();
  };
}

export function createApp(
  cadre: Cadre,
  options: { token: string; hosts: string[]; webRoot: string; version: string },
): Hono {
  const { token, hosts, webRoot: root } = options;
  return new Hono()
    .onError(failureHandler(cadre.logError))
    .use(
      secureHeaders({ contentSecurityPolicy: CONTENT_SECURITY_POLICY, strictTransportSecurity: false }),
      sameSite(hosts),
      cached('no-store'),
    )
    .get('/sign-in', signIn(token))
    .route(API_ROOT, createApi(cadre, options))
    .get('/assets/*', cached('max-age=31536000, immutable'), serveStatic({ root, precompressed: true }), (c) =>
      c.notFound(),
    )
    .get('*', serveStatic({ root }), serveStatic({ root, path: 'index.html' }));
}

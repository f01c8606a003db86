import { CadreError, type ErrorCode } from '@cadre/protocol';
import type { Context, ErrorHandler } from 'hono';
import { HTTPException } from 'hono/http-exception';
import type { ContentfulStatusCode } from 'hono/utils/http-status';

const STATUSES: Partial<Record<ErrorCode, ContentfulStatusCode>> = {
  'invalid-input': 400,
  'invalid-config': 400,
  'not-found': 404,
  'provider-error': 424,
  'forge-error': 424,
  'notice-error': 424,
  internal: 500,
};

export function refuse(c: Context, status: ContentfulStatusCode, code: string, message: string): Response {
  return c.json({ error: { code, message } }, status);
}

export function failureHandler(logError: (what: string, error: unknown) => void): ErrorHandler {
  return (error, c) => {
    if (error instanceof CadreError) return refuse(c, STATUSES[error.code] ?? 409, error.code, error.message);
    if (error instanceof HTTPException) return refuse(c, error.status, 'invalid-input', error.message);
    logError(`answering ${c.req.method} ${c.req.path}`, error);
    return refuse(c, 500, 'internal', 'Cadre failed at this. The server’s output has the details.');
  };
}

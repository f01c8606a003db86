import { hash, timingSafeEqual } from 'node:crypto';
import { isIP } from 'node:net';
import { hostname } from 'node:os';
import type { Context, Handler, MiddlewareHandler } from 'hono';
import { getCookie, setCookie } from 'hono/cookie';
import { refuse } from './failures.ts';

const LOOPBACK = ['localhost', '127.0.0.1', '::1'];
const COOKIE_LIFETIME_S = 90 * 24 * 3600;

export function isWildcard(host: string): boolean {
  return host === '0.0.0.0' || host === '::';
}

function isSame(given: string | undefined, token: string): boolean {
  const digest = (text: string): Buffer => hash('sha256', text, 'buffer');
  return given !== undefined && timingSafeEqual(digest(given), digest(token));
}

/** Browsers share cookies between ports, and each Cadre has its own token. */
function cookieName(c: Context): string {
  return `cadre_${new URL(c.req.url).port}`;
}

/** Refuses other sites' pages, and names that were only made to resolve here. */
export function sameSite(hosts: string[]): MiddlewareHandler {
  const anyAddress = hosts.some(isWildcard);
  const names = [...LOOPBACK, ...hosts, ...(anyAddress ? [hostname()] : [])].map((name) => name.toLowerCase());
  return async (c, next) => {
    const host = c.req.header('host')?.toLowerCase() ?? '';
    const name = host.replace(/:\d+$/, '').replace(/^\[(.*)\]$/, '$1');
    if (!names.includes(name) && !(anyAddress && isIP(name))) {
      return refuse(
        c,
        403,
        'forbidden',
        `This server does not answer to ${name}. Start it with --allow-host if it should.`,
      );
    }
    const origin = c.req.header('origin');
    if (origin !== undefined && origin !== `http://${host}` && origin !== `https://${host}`) {
      return refuse(c, 403, 'forbidden', 'Requests from another origin are refused.');
    }
    return next();
  };
}

export function signedIn(token: string): MiddlewareHandler {
  return async (c, next) => {
    const bearer = /^Bearer (.+)$/i.exec(c.req.header('authorization') ?? '')?.[1];
    if (isSame(bearer ?? getCookie(c, cookieName(c)), token)) return next();
    return refuse(
      c,
      401,
      'unauthorized',
      'Open the link that `cadre serve` printed, or send its token as a Bearer token.',
    );
  };
}

export function signIn(token: string): Handler {
  return (c) => {
    if (!isSame(c.req.query('token'), token))
      return c.text('This link is not valid. Open the one that `cadre serve` printed.', 401);
    const secure = c.req.header('x-forwarded-proto') === 'https';
    setCookie(c, cookieName(c), token, { httpOnly: true, sameSite: 'Strict', secure, maxAge: COOKIE_LIFETIME_S });
    return c.redirect('/');
  };
}

/** A form on another page can send text without asking first, but not JSON. */
export const jsonOnly: MiddlewareHandler = async (c, next) => {
  const type = c.req.header('content-type');
  if (type === undefined || /^application\/json\s*(;|$)/i.test(type)) return next();
  return refuse(c, 415, 'invalid-input', 'Send the body as application/json.');
};

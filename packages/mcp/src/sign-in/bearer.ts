import {
  type AuthProvider,
  extractWWWAuthenticateParams,
  type FetchLike,
  OAuthError,
  OAuthErrorCode,
  refreshAuthorization,
} from '@modelcontextprotocol/client';
import { patientFetch } from '../fetch.ts';
import { MAX_REASON, withoutSecrets } from '../reasons.ts';
import { NeedsSignIn, type RemoteServer } from '../server.ts';
import type { Grant, Grants } from './grants.ts';

const PASSING: string[] = [OAuthErrorCode.ServerError, OAuthErrorCode.TemporarilyUnavailable];

/** By refresh token, which may be good only once. */
const renewals = new Map<string, Promise<void>>();

/** Undefined if it is refused for good. It asks only whoever gave the grant, whatever the server now points to. */
async function renewed(grant: Grant, refreshToken: string, fetchFn: FetchLike): Promise<Grant | undefined> {
  const { authorizationServerUrl, authorizationServerMetadata: metadata, resourceMetadata } = grant.discovery;
  const resource = resourceMetadata?.resource;
  try {
    const options = { metadata, clientInformation: grant.client, refreshToken, resource, fetchFn };
    return { ...grant, tokens: { ...grant.tokens, ...(await refreshAuthorization(authorizationServerUrl, options)) } };
  } catch (error) {
    if (error instanceof OAuthError && !PASSING.includes(error.code)) return undefined;
    throw error;
  }
}

/** Sends the stored token and renews it. Signing in is left to the user. */
export function bearerFor(
  server: RemoteServer,
  grants: Grants,
  fetchFn: FetchLike,
): { authProvider: AuthProvider; fetch: FetchLike } {
  const stored = (): string | undefined => grants.of(server)?.tokens.access_token;
  // Calls run side by side, so a refusal may be of a token that has been replaced since.
  const sentWith = new WeakMap<Response, string | undefined>();

  async function renew(): Promise<void> {
    const grant = grants.of(server);
    const refreshToken = grant?.tokens.refresh_token;
    if (!refreshToken) return;
    const renewal =
      renewals.get(refreshToken) ??
      renewed(grant, refreshToken, fetchFn).then((fresh) => {
        // The user may have signed out meanwhile.
        if (fresh && stored() === grant.tokens.access_token) grants.save(server, fresh);
      });
    renewals.set(refreshToken, renewal);
    await renewal.finally(() => renewals.delete(refreshToken));
  }

  const fetch: FetchLike = async (url, init) => {
    const response = await patientFetch(url, init);
    sentWith.set(response, new Headers(init?.headers).get('authorization')?.replace('Bearer ', ''));
    return response;
  };

  const authProvider: AuthProvider = {
    token: async () => stored(),
    async onUnauthorized({ response }) {
      const refused = sentWith.get(response);
      if (stored() === refused) await renew();
      if (stored() !== refused) return;
      const { resourceMetadataUrl, scope } = extractWWWAuthenticateParams(response);
      // One that names no way to sign in may want a key instead, and say so.
      const words = response.headers.has('www-authenticate') ? '' : await response.text().catch(() => '');
      const shown = withoutSecrets(words, server.config).slice(0, MAX_REASON).trim();
      throw new NeedsSignIn(server.name, { resourceMetadataUrl, scope }, shown);
    },
  };
  return { authProvider, fetch };
}

import type { ForgeConfig } from '@cadre/protocol';

/** A forge's server: an entry under `forges`, or GitHub's own, which needs none. */
export interface Site extends ForgeConfig {
  /** Its key under `forges`. */
  entry?: string;
}

export interface Token {
  value: string;
  /** Where the user would change it. */
  source: string;
}

export function isGitHubCloud(host: string): boolean {
  return /^(github|[\w-]+\.ghe)\.com$/.test(host);
}

export function endpointsOf({ type, url }: Site): { rest: string; graphql: string } {
  const { host } = new URL(url);
  if (type === 'github' && isGitHubCloud(host))
    return { rest: `https://api.${host}`, graphql: `https://api.${host}/graphql` };
  const api = `${url.replace(/\/+$/, '')}/api`;
  return { rest: `${api}/${type === 'github' ? 'v3' : 'v1'}`, graphql: `${api}/graphql` };
}

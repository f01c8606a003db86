import type { ForgeConfig } from '@cadre/protocol';
import { ForgeError } from './errors.ts';
import { outputOf } from './program.ts';
import { isGitHubCloud, type Site } from './site.ts';

const SCP_LIKE = /^(?:[^@/]+@)?(\[[\da-f:]+\]|\w[\w.-]*):(?!\/\/)\/?(.+)$/i;
const REPOSITORY = /^\/(\w[\w.-]*\/[\w.-]+?)(?:\.git)?\/*$/;
const GITHUB_POLL_SECONDS = 60;

export interface Location {
  site: Site;
  /** `owner/name`. */
  repository: string;
}

export function parseRemote(remoteUrl: string): URL {
  const remote = URL.parse(remoteUrl.trim().replace(SCP_LIKE, 'ssh://$1/$2'));
  if (remote?.hostname && /^(https?|git|ssh|git\+ssh|ssh\+git):$/.test(remote.protocol)) return remote;
  throw new ForgeError(
    'The git remote is not on a forge. Point it at a repository on GitHub, Gitea or Forgejo with `git remote set-url`.',
  );
}

export async function locate(
  remote: URL,
  config: Record<string, ForgeConfig>,
  env: NodeJS.ProcessEnv,
): Promise<Location> {
  const sites = Object.entries(config).map(([entry, forge]) => ({ ...forge, entry }));
  const isWeb = remote.protocol.startsWith('http');
  const site = isWeb
    ? siteOnWeb(remote, sites)
    : (siteNamed(remote.hostname, sites) ?? siteNamed(await hostBehindAlias(remote.hostname, env), sites));
  if (!site) {
    const url = isWeb ? remote.origin : `https://${remote.hostname}`;
    throw new ForgeError(
      `Cadre does not know the forge at ${new URL(url).host}. Add it to the config.yaml of Cadre's home: forges: { work: { type: gitea, url: "${url}", token: "\${GITEA_TOKEN}" } }. The type is gitea for Gitea and Forgejo, and github for GitHub Enterprise.`,
    );
  }
  const repository = REPOSITORY.exec(remote.pathname.slice(isWeb ? subpathOf(site).length : 0))?.[1];
  if (repository) return { site, repository };
  throw new ForgeError(
    `The git remote's path, ${remote.pathname}, is not that of a repository on ${site.url}, which would be /OWNER/NAME. Correct the remote, or the forge's url.`,
  );
}

function siteOnWeb({ host, pathname }: URL, sites: Site[]): Site | undefined {
  const serving = sites.filter((site) => pathname.startsWith(`${subpathOf(site)}/`));
  const nearestFirst = serving.toSorted((one, other) => subpathOf(other).length - subpathOf(one).length);
  return siteAt(host, 'host', nearestFirst);
}

/** SSH has a port of its own, and no subpath. */
function siteNamed(hostname: string, sites: Site[]): Site | undefined {
  return siteAt(hostname.toLowerCase(), 'hostname', sites);
}

function siteAt(written: string, part: 'host' | 'hostname', sites: Site[]): Site | undefined {
  const host = written.replace(/^(ssh|www)\.(?=github\.com$)/, '');
  const configured = sites.find(({ url }) => new URL(url)[part] === host);
  if (configured || !isGitHubCloud(host)) return configured;
  return { type: 'github', url: `https://${host}`, pollSeconds: GITHUB_POLL_SECONDS };
}

function subpathOf({ url }: Site): string {
  return new URL(url).pathname.replace(/\/+$/, '');
}

/** `ssh -G` reads the user's SSH config and connects to nothing. */
async function hostBehindAlias(alias: string, env: NodeJS.ProcessEnv): Promise<string> {
  return /^hostname (\S+)$/m.exec(await outputOf('ssh', ['-G', '--', alias], env))?.[1] ?? alias;
}

import { existsSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import { findProgram, readIfPresent } from '../../disk/system.ts';
import { withoutCredentials } from '../../secrets/credentials.ts';
import { type Confinement, REGISTRIES } from '../command.ts';

type Environment = Record<string, string>;

const PUBLIC_REGISTRIES = [
  ...['registry.npmjs.org', 'registry.yarnpkg.com', 'repo.yarnpkg.com', 'nodejs.org', 'jsr.io', 'npm.jsr.io'],
  ...['pypi.org', 'files.pythonhosted.org', 'crates.io', '*.crates.io', 'proxy.golang.org', 'sum.golang.org'],
  ...['rubygems.org', 'index.rubygems.org', 'repo.maven.apache.org', 'repo1.maven.org', '*.gradle.org'],
];
const MIRROR_VARIABLE = /^(npm_config_registry|yarn_.*registry.*|(pip|uv)_.*index.*|goproxy|cargo_registries_.+)$/i;
const MIRROR_FILES = ['.npmrc', '.config/pip/pip.conf', '.pip/pip.conf', '.cargo/config.toml', '.config/go/env'];

/** Caches that tools write on every run. */
const BUILD_CACHES = ['GOCACHE', 'GOLANGCI_LINT_CACHE', 'CCACHE_DIR'];
/** Caches of downloads. Only a command that may reach the registries writes the user's own. */
const DOWNLOAD_CACHES = ['npm_config_cache', 'PIP_CACHE_DIR', 'UV_CACHE_DIR'];
/** `uv run` would rebuild the project, for which it fetches the build backend. */
const OFFLINE = {
  npm_config_fetch_retries: '0',
  CARGO_NET_OFFLINE: 'true',
  PIP_RETRIES: '0',
  UV_NO_SYNC: '1',
  UV_OFFLINE: '1',
};
/** Variables that name what the sandbox cannot reach. */
const OUT_OF_REACH = /^((npm_config_)?(https?_|all_|no_?)?proxy|SSH_AUTH_SOCK|XDG_RUNTIME_DIR)$/i;

/** The public registries, and the mirrors that the user's own settings name. */
export function registryHosts(home: string, env: Environment): string[] {
  const variables = Object.entries(env).flatMap(([name, value]) => (MIRROR_VARIABLE.test(name) ? value : []));
  const files = MIRROR_FILES.map((file) => readIfPresent(join(home, file)).replace(/^\s*[#;].*/gm, ''));
  const mavenMirrors =
    readIfPresent(join(home, '.m2/settings.xml'))
      .replace(/<!--.*?-->/gs, '')
      .match(/<url>.*?</gs) ?? [];
  const mirrors = [...variables, ...files, ...mavenMirrors]
    .join('\n')
    .matchAll(/https?:\/\/(?:[^\s/]*@)?([\w.-]+(?::\d+)?)/g);
  return [...PUBLIC_REGISTRIES, ...Array.from(mirrors, ([, host = '']) => host)];
}

function cachesOf(home: string, env: Environment): string {
  return env.XDG_CACHE_HOME ?? join(home, process.platform === 'darwin' ? 'Library/Caches' : '.cache');
}

export function pnpmHomes(home: string, env: Environment): string[] {
  const usual = [join(env.XDG_DATA_HOME ?? join(home, '.local/share'), 'pnpm'), join(home, 'Library/pnpm')];
  return env.PNPM_HOME ? [env.PNPM_HOME, ...usual] : usual;
}

/** By its variable, where the user has each cache that a command with no network may need. */
function usersCaches(home: string, env: Environment): Record<'GOCACHE' | 'npm_config_cache' | 'UV_CACHE_DIR', string> {
  return {
    GOCACHE: env.GOCACHE ?? join(cachesOf(home, env), 'go-build'),
    npm_config_cache: env.npm_config_cache ?? join(home, '.npm'),
    UV_CACHE_DIR: env.UV_CACHE_DIR ?? join(env.XDG_CACHE_HOME ?? join(home, '.cache'), 'uv'),
  };
}

/** Each folder that takes the place of a cache of the user's in the `inner` environment, and that cache. */
export function replacedCaches(home: string, env: Environment, inner: Environment): [string, string][] {
  return Object.entries(usersCaches(home, env)).flatMap(([name, folder]): [string, string][] => {
    const own = inner[name];
    return own && own !== env[name] && isAbsolute(folder) && existsSync(folder) ? [[own, folder]] : [];
  });
}

/** Java takes no notice of the proxy variables. These options, unlike JAVA_TOOL_OPTIONS, add nothing to a test's output. */
export function javaProxyVariables(env: Environment, port: number, token?: string): Environment {
  const settings = {
    proxyHost: '127.0.0.1',
    proxyPort: port,
    ...(token && { proxyUser: 'cadre', proxyPassword: token }),
  };
  const options = [
    ...['http', 'https'].flatMap((scheme) =>
      Object.entries(settings).map(([name, value]) => `-D${scheme}.${name}=${value}`),
    ),
    '-Daether.connector.http.useSystemProperties=true',
    '-Djdk.http.auth.tunneling.disabledSchemes=',
  ];
  const withOptions = (name: string): string[] => [name, [env[name], ...options].filter(Boolean).join(' ')];
  return Object.fromEntries(['MAVEN_OPTS', 'GRADLE_OPTS'].map(withOptions));
}

/** Where package managers keep downloads. A tool's settings and programs are never among them. */
export function packageCaches(home: string, env: Environment): string[] {
  const cache = cachesOf(home, env);
  const { npm_config_cache, UV_CACHE_DIR } = usersCaches(home, env);
  const cargo = env.CARGO_HOME ?? join(home, '.cargo');
  const go = env.GOPATH?.split(':')[0] || join(home, 'go');
  const byProgram = {
    cargo: ['registry', 'git'].map((folder) => join(cargo, folder)),
    go: [join(go, 'pkg')],
    mvn: [join(home, '.m2/repository')],
    gradle: [join(home, '.gradle/caches')],
    bun: [join(home, '.bun/install')],
    yarn: [join(home, '.yarn/berry')],
    pnpm: pnpmHomes(home, env).map((folder) => join(folder, 'store')),
  };
  // On a new worker no tool has made its folder yet.
  const ofInstalledTools = Object.entries(byProgram).flatMap(([program, folders]) => {
    const used = folders.filter((folder) => existsSync(dirname(folder)));
    if (used.length > 0 || !findProgram(program, env.PATH)) return used;
    return folders.filter((folder) => process.platform === 'darwin' || !folder.startsWith(join(home, 'Library')));
  });
  return [
    npm_config_cache,
    env.PIP_CACHE_DIR ?? join(cache, 'pip'),
    UV_CACHE_DIR,
    ...['yarn', 'pnpm', 'node/corepack', 'node-gyp', 'pipenv'].map((folder) => join(cache, folder)),
    // Poetry keeps the user's venvs beside these.
    ...['cache', 'artifacts'].map((folder) => join(env.POETRY_CACHE_DIR ?? join(cache, 'pypoetry'), folder)),
    ...(env.GOMODCACHE ? [env.GOMODCACHE] : []),
    ...ofInstalledTools,
  ];
}

/** Points tools at a cache of the project's own, so that nothing an agent builds is picked up outside the sandbox. */
export function innerEnvironment(env: Environment, confinement: Confinement, cache: string): Environment {
  const { purpose, allowHosts, passEnv } = confinement;
  const fetches = allowHosts.includes(REGISTRIES);
  const caches = fetches ? BUILD_CACHES : [...BUILD_CACHES, ...DOWNLOAD_CACHES];
  const given = purpose === 'agent' ? withoutCredentials(env, passEnv) : env;
  return {
    ...Object.fromEntries(Object.entries(given).filter(([name]) => !OUT_OF_REACH.test(name))),
    ...Object.fromEntries(caches.map((name) => [name, join(cache, name.toLowerCase())])),
    ...(allowHosts.length === 0 && OFFLINE),
    npm_config_update_notifier: 'false',
    UV_LINK_MODE: 'copy',
  };
}

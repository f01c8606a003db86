import { ForgeError, NoToken } from './errors.ts';
import { Memo } from './memo.ts';
import { outputOf } from './program.ts';
import { isGitHubCloud, type Site, type Token } from './site.ts';

const CLOUD_VARIABLES = ['GH_TOKEN', 'GITHUB_TOKEN'];
const SERVER_VARIABLES = ['GH_ENTERPRISE_TOKEN', 'GITHUB_ENTERPRISE_TOKEN'];
const LOGIN_LIFETIME_MS = 30_000;

/** Finds each site's token: in its entry, and for GitHub then where `gh` looks. */
export class Tokens {
  readonly #env: NodeJS.ProcessEnv;
  readonly #logins = new Memo<Token>(LOGIN_LIFETIME_MS);
  readonly #used = new Set<string>();

  constructor(env: NodeJS.ProcessEnv) {
    this.#env = env;
  }

  known(): string[] {
    return [...this.#used, ...this.#inVariables([...CLOUD_VARIABLES, ...SERVER_VARIABLES]).map(({ value }) => value)];
  }

  async of(site: Site): Promise<Token> {
    const token = await this.#find(site);
    this.#used.add(token.value);
    if (/^[!-~]+$/.test(token.value)) return token;
    throw new ForgeError(`The token in ${token.source} has a space or a stray character. Copy it anew.`);
  }

  async #find({ type, url, token, entry }: Site): Promise<Token> {
    const setting = `forges.${entry}.token`;
    if (token) return { value: token, source: setting };
    const { host } = new URL(url);
    const missing = (cure: string): ForgeError => new NoToken(`There is no token for ${host}. ${cure}`);
    if (type === 'gitea')
      throw missing(
        `Make one under Settings, Applications there, with write access to repository and issue and read access to user and organization, and set ${setting} in the config.yaml of Cadre's home.`,
      );
    const variables = isGitHubCloud(host) ? CLOUD_VARIABLES : SERVER_VARIABLES;
    const login = async (): Promise<Token> => {
      const value = await outputOf('gh', ['auth', 'token', '--hostname', host], this.#env);
      if (value) return { value, source: 'the login of gh' };
      throw missing(
        `Run \`gh auth login --hostname ${host}\`, or set ${entry ? `${setting} or ` : ''}${variables[0]}.`,
      );
    };
    return this.#inVariables(variables)[0] ?? this.#logins.get(host, login);
  }

  #inVariables(names: string[]): Token[] {
    return names.map((source) => ({ source, value: this.#env[source]?.trim() ?? '' })).filter(({ value }) => value);
  }
}

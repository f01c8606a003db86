import type { ForgeConfig } from '@cadre/protocol';
import type { Connections } from './connections.ts';
import { locate, parseRemote } from './remote.ts';
import { Tokens } from './tokens.ts';
import type { Forge } from './types.ts';

interface Options {
  config(): Record<string, ForgeConfig>;
  env: NodeJS.ProcessEnv;
}

export class Forges {
  readonly #options: Options;
  readonly #tokens: Tokens;
  #connections: Promise<Connections> | undefined;

  constructor(options: Options) {
    this.#options = options;
    this.#tokens = new Tokens(options.env);
  }

  /** The repository that a git remote points at. It asks the forge nothing yet. */
  async at(remoteUrl: string): Promise<Forge> {
    const location = await locate(parseRemote(remoteUrl), this.#options.config(), this.#options.env);
    const token = await this.#tokens.of(location.site);
    this.#connections ??= import('./connections.ts').then(({ Connections }) => new Connections());
    return (await this.#connections).to(location, token);
  }

  /** Every token that it knows of or has fetched, for masking. */
  secrets(): string[] {
    const configured = Object.values(this.#options.config()).flatMap(({ token }) => token || []);
    return [...new Set([...configured, ...this.#tokens.known()])];
  }
}

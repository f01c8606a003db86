import { hash, randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { OAuthClientInformationMixed, OAuthDiscoveryState, OAuthTokens } from '@modelcontextprotocol/client';
import type { RemoteServer } from '../server.ts';

/** What a sign-in gave, with all that is needed to renew it where it was given. */
export interface Grant {
  tokens: OAuthTokens;
  client: OAuthClientInformationMixed;
  discovery: OAuthDiscoveryState;
}

/** A private file for each server, by its name and address: at any other address it has no grant. */
export class Grants {
  readonly #folder: string;
  /** Replaced tokens stay, since they may still be valid. */
  readonly #secrets = new Set<string>();
  #listedAt: number | undefined;

  constructor(home: string) {
    this.#folder = join(home, 'mcp');
  }

  /** Read each time, since another process may have renewed or removed it. */
  of(server: RemoteServer): Grant | undefined {
    return this.#read(this.#fileOf(server));
  }

  save(server: RemoteServer, grant: Grant): void {
    this.#remember(grant);
    const draft = join(this.#folder, `.${randomUUID()}.tmp`);
    mkdirSync(this.#folder, { recursive: true, mode: 0o700 });
    writeFileSync(draft, JSON.stringify(grant), { mode: 0o600, flush: true });
    renameSync(draft, this.#fileOf(server));
  }

  remove(server: RemoteServer): void {
    rmSync(this.#fileOf(server), { force: true });
  }

  secrets(): string[] {
    const changedAt = statSync(this.#folder, { throwIfNoEntry: false })?.mtimeMs;
    if (changedAt !== undefined && changedAt !== this.#listedAt)
      for (const name of readdirSync(this.#folder)) this.#read(join(this.#folder, name));
    this.#listedAt = changedAt;
    return [...this.#secrets];
  }

  #fileOf({ name, config }: RemoteServer): string {
    return join(this.#folder, `${hash('sha256', JSON.stringify([name, config.url]))}.json`);
  }

  /** A damaged file counts as none, and the next sign-in replaces it. */
  #read(file: string): Grant | undefined {
    try {
      const grant: Grant = JSON.parse(readFileSync(file, 'utf8'));
      this.#remember(grant);
      return grant;
    } catch {
      return undefined;
    }
  }

  #remember({ tokens, client }: Grant): void {
    for (const secret of [tokens.access_token, tokens.refresh_token, tokens.id_token, client.client_secret])
      if (secret) this.#secrets.add(secret);
  }
}

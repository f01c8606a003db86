import { Gitea } from './gitea/gitea.ts';
import { GitHub } from './github/github.ts';
import { Api } from './http/api.ts';
import { Host } from './http/host.ts';
import type { Location } from './remote.ts';
import type { Token } from './site.ts';
import type { Forge } from './types.ts';

/** Keeps each host's queue and what each repository has learnt, for as long as their settings stay the same. */
export class Connections {
  readonly #hosts = new Map<string, Host>();
  readonly #forges = new Map<string, Forge>();

  to({ site, repository }: Location, token: Token): Forge {
    const host = kept(this.#hosts, [site.type, site.url, token], () => new Host(site, token));
    const Client = site.type === 'github' ? GitHub : Gitea;
    return kept(this.#forges, [site, token, repository], () => new Client(new Api(host, repository), site.pollSeconds));
  }
}

function kept<Value>(values: Map<string, Value>, identity: unknown[], make: () => Value): Value {
  const key = JSON.stringify(identity);
  const value = values.get(key) ?? make();
  values.set(key, value);
  return value;
}

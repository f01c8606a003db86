import type { Forge, Forges } from '@cadre/forges';
import { CadreError } from '@cadre/protocol';
import type { Remote, Repository } from '@cadre/workspace';

/** A repository's remote, and the forge that it is on. */
export interface Connection {
  remote: Remote;
  forge: Forge;
}

export async function connect(forges: Forges, { branches, root }: Repository): Promise<Connection> {
  const remote = await branches.remote();
  if (remote) return { remote, forge: await forges.at(remote.url) };
  throw new CadreError(
    'forge-error',
    `${root} has no remote called origin. Add one with \`git remote add origin URL\`, and try again.`,
  );
}

export async function refuseDefaultBranch(forge: Forge, name: string): Promise<void> {
  if (name !== (await forge.defaultBranch())) return;
  throw new CadreError(
    'conflict',
    `${name} is the repository's default branch. A pull request needs a branch of its own.`,
  );
}

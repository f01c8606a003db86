import { hash } from 'node:crypto';
import { existsSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import type { Places } from '@cadre/settings';
import type { Location } from '../base/location.ts';
import type { Actor } from '../requests/actor.ts';
import { branchOf } from '../requests/branches.ts';
import type { Targets } from './targets.ts';

type Place = Location & { branch?: string | null };

function fileFor({ stateDir }: Places, { project, branch }: Place): string {
  return join(stateDir, 'branch-configs', `${hash('sha1', `${project}\0${branch}`)}.yaml`);
}

/** The project config that counts for a branch in place of the checkout's, if one does. */
export function branchConfigOf(places: Places, place: Place): string | undefined {
  const file = place.branch && fileFor(places, place);
  return file && existsSync(file) ? file : undefined;
}

/** Switching the checkout to a commit with another config, or with none, must not change a branch's gate. */
export async function renewBranchConfig(
  { store, conversation }: Actor,
  { around, repository }: Targets,
): Promise<void> {
  const branch = await branchOf(store.read, conversation);
  if (!branch) return;
  const folder = relative(conversation.checkout, join(conversation.project, '.cadre'));
  const displaced = (name: string): Promise<Buffer | undefined> =>
    repository.branches.displacedFile(branch.name, branch.base, join(folder, name));
  const content = (await displaced('config.yaml')) ?? (await displaced('config.yml'));
  const file = fileFor(around.places, conversation);
  if (!content) return rmSync(file, { force: true });
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, content);
}

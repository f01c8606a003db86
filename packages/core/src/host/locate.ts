import { existsSync, realpathSync, statSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { CadreError } from '@cadre/protocol';
import { expandTilde } from '@cadre/settings';
import { findCheckout, Repository } from '@cadre/workspace';
import type { Location } from '../base/location.ts';
import { repositoryOptions } from '../changes/surroundings.ts';
import type { Services } from '../host/services.ts';

/** One spelling for each folder, however it was typed. */
export function realFolder({ places }: Services, path: string): string {
  const typed = resolve(expandTilde(path, places.userHome));
  try {
    if (statSync(typed).isDirectory()) return realpathSync.native(typed);
  } catch (cause) {
    throw new CadreError('invalid-input', `The folder ${JSON.stringify(typed)} does not exist or cannot be opened.`, {
      cause,
    });
  }
  throw new CadreError('invalid-input', `${JSON.stringify(typed)} is a file, not a folder.`);
}

export function locate(services: Services, cwd: string): Location {
  const project = realFolder(services, cwd);
  return { project, checkout: findCheckout(project) ?? project };
}

export function locateIfGiven(services: Services, cwd: string | undefined): Location | undefined {
  return cwd === undefined ? undefined : locate(services, cwd);
}

/** As `locate`. If the folder is a project that has been moved here, its conversations, work and memory follow it. */
export async function locateAndFollow(services: Services, cwd: string): Promise<Location> {
  const here = locate(services, cwd);
  const { store } = services;
  if (await store.read.projects.find(here.project)) return here;
  const movedFrom = new Set<string>();
  for (const { path: project } of (await store.read.projects.all({})).filter(({ path }) => !existsSync(path))) {
    const checkout = (await store.read.conversations.last({ project }))?.checkout;
    if (!checkout || existsSync(checkout)) continue;
    const ids = (await store.read.changes.latest({ project, status: ['held', 'landed'] }, 50)).map(({ id }) => id);
    if (
      !movedFrom.has(checkout) &&
      !(await Repository.followMove(checkout, here.checkout, ids, repositoryOptions(services)))
    )
      continue;
    movedFrom.add(checkout);
    const to = { checkout: here.checkout, project: join(here.checkout, relative(checkout, project)) };
    await services.memory.moveProject(project, to.project);
    await store.write((tx) => tx.moveProject({ checkout, project }, to));
  }
  return here;
}

export function repositoryAt(services: Services, { checkout }: Location): Repository {
  return new Repository(checkout, repositoryOptions(services));
}

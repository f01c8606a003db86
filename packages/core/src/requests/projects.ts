import type { ProjectRecord, Records } from '@cadre/store';

export async function updateProject(
  tx: Records,
  path: string,
  edit: (project: ProjectRecord) => Partial<ProjectRecord>,
): Promise<void> {
  const project =
    (await tx.projects.find(path)) ??
    (await tx.projects.add({ path, trusted: [], allowed: [], gateDeclined: false, usedAt: Date.now() }));
  await tx.projects.update(path, edit(project));
}

/** Puts it at the top of the list of projects. */
export function markUsed(tx: Records, path: string): Promise<void> {
  return updateProject(tx, path, () => ({ usedAt: Date.now() }));
}

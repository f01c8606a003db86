import { posix } from 'node:path';
import { quoted } from '../disk/paths.ts';
import { MANIFESTS } from './definition/manifests.ts';
import { plainText, Reach, ROOT } from './definition/reach.ts';
import { recipesDiffer } from './definition/recipes.ts';
import { isConfiguration, toolsOver } from './definition/tools.ts';
import type { Versions } from './versions.ts';

/** The changed files that alter what the commands run, each as it must be to undo that. Undefined means absent. */
export async function formerDefinition(
  commands: { command: string; args?: string[] }[],
  cwd: string,
  versions: Versions,
): Promise<Map<string, string | undefined>> {
  const former = new Map<string, string | undefined>();
  if (versions.changed.length === 0) return former;
  const { followLine } = await import('./definition/follow.ts');
  const reach = new Reach(versions, followLine);
  for (const { command, args = [] } of commands) {
    await reach.run([command, ...args.map(quoted)].join(' '), posix.resolve(ROOT, cwd));
  }
  for (const { path, isNew, isDeleted } of versions.changed) {
    const file = posix.join(ROOT, path);
    const tools = toolsOver(file, reach);
    const manifest = MANIFESTS.find(({ name, isReadBy }) => name.test(posix.basename(file)) && isReadBy(tools));
    const isWhole = (reach.files.has(file) && (isNew || !manifest)) || isConfiguration(file, tools);
    const targets = reach.targets.get(file);
    if (!isWhole && !manifest && !targets) continue;

    const [old, now] = await Promise.all([reach.original(file), isDeleted ? undefined : versions.after(path)]);
    const [before, after] = [plainText(old), plainText(now)];
    if (before === after) continue;
    if (isWhole || (targets && recipesDiffer(file, before, after, reach))) former.set(path, old);
    else if (manifest) {
      try {
        const restored = await manifest.restore(before ?? '', after ?? '', { file, tools, reach });
        if (restored !== undefined) former.set(path, isDeleted || (isNew && !restored.trim()) ? old : restored);
      } catch {
        // A malformed manifest cannot be taken apart.
        former.set(path, old);
      }
    }
  }
  return former;
}

import { eventually, hang, type Script } from '../support/script.ts';
import { createWorld } from '../support/world.ts';
import { pack } from './archive.ts';
import type { Scene } from './scenes.ts';

export async function recordScene(scene: Scene, archive: string): Promise<void> {
  const breaks = Object.entries(scene.killedAt ?? {});
  const script: Script = { ...scene.script };
  for (const [agent, step] of breaks) script[agent] = [[script[agent] ?? []].flat().slice(0, step), hang].flat();
  const world = await createWorld({ ...scene, script });
  try {
    for (const [path, content] of Object.entries(scene.uncommitted)) world.put(path, content);
    const run = world.start('run', '--agent', 'lead', '--yes', ...(scene.flags ?? []), 'Go.');
    if (breaks.length > 0) {
      await eventually(() => breaks.every(([agent, step]) => world.calls(agent)[step]));
      await run.kill('SIGKILL');
    }
    await run.ended;
    pack(world, archive);
  } finally {
    await world.close();
  }
}

import { type Step, sh } from './script.ts';
import type { World } from './world.ts';

/** A message for an agent whose script is `obey`. */
export const order = (title: string, line: string) => `${title}\n\nRun: ${line}`;

export const obey: Step = ({ latest }) => {
  const line = /^Run: (.*)$/m.exec(latest)?.[1];
  return line ? sh(line) : undefined;
};

/** The subjects of the commits in a range, latest first. */
export const subjects = (world: World, range: string) =>
  world.git('log', '--first-parent', '--format=%s', range).split('\n').filter(Boolean);

export function commitAsUser(world: World, path: string, content: string) {
  world.put(path, content);
  world.git('add', path);
  world.git('commit', `--message=Edit ${path}`, path);
}

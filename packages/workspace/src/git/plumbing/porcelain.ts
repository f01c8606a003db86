import type { SimpleGit } from 'simple-git';
import { gitEnvironment, SETTINGS } from './git.ts';

/** simple-git, for the occasional command, with the settings and environment of every other call. */
export async function porcelain(directory: string): Promise<SimpleGit> {
  const { simpleGit } = await import('simple-git');
  const { PATH, HOME, XDG_CONFIG_HOME, ...rest } = gitEnvironment(directory);
  const own = Object.entries(rest).filter(([name]) => name.startsWith('GIT_'));
  return simpleGit({
    baseDir: directory,
    config: SETTINGS,
    trimmed: true,
    allowConfig: ['*'],
    allowEnvironment: own.map(([name]) => name),
  }).env({ PATH, HOME, XDG_CONFIG_HOME, ...Object.fromEntries(own) });
}

import { execFile } from 'node:child_process';
import { copyFile } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { gitCall } from '../../files/git-call.ts';
import { isWithin } from '../../files/paths.ts';
import type { Repository } from './survey.ts';

/**
 * Git would take a tracked file that is hidden for an edited one, and `git diff` would print its secrets. This
 * gives a copy of the index that tells git to pass such files over, keyed by the path of the real one.
 */
export async function maskedIndex(
  { top, gitDir }: Repository,
  hidden: string[],
  copy: string,
): Promise<Record<string, string>> {
  const git = async (args: string[], extra?: NodeJS.ProcessEnv): Promise<string> => {
    const call = gitCall(['--literal-pathspecs', ...args]);
    return (await promisify(execFile)('git', call.args, { cwd: top, env: { ...call.env, ...extra } })).stdout;
  };
  const inside = hidden.filter((path) => isWithin(top, path));
  if (inside.length === 0) return {};
  const index = join(gitDir, 'index');
  try {
    const tracked = (await git(['ls-files', '-z', '--', ...inside])).split('\0').slice(0, -1);
    if (tracked.length === 0) return {};
    await copyFile(index, copy);
    await git(['update-index', '--no-split-index', '--skip-worktree', '--', ...tracked], { GIT_INDEX_FILE: copy });
    return { [index]: copy };
  } catch {
    // The files stay hidden. A repository that git cannot work in is no reason to refuse the command.
    return {};
  }
}

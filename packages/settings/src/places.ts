import { chmodSync, mkdirSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join, resolve } from 'node:path';
import { CadreError, messageOf } from '@cadre/protocol';
import { expandTilde } from './files/paths.ts';

export interface Places {
  /** `CADRE_HOME`: the user's settings and all stored data. */
  home: string;
  /** Where worktrees lie. */
  stateDir: string;
  userHome: string;
  /** The `config/` folder that comes with Cadre. */
  shipped: string;
}

/** `packageRoot` is where Cadre is installed. Creates the home, which only its owner may enter. */
export function findPlaces(env: NodeJS.ProcessEnv, packageRoot: string): Places {
  const userHome = env.HOME || homedir();
  const home = resolve(expandTilde(env.CADRE_HOME || '~/.cadre', userHome));
  const state = env.XDG_STATE_HOME ?? '';
  try {
    mkdirSync(home, { recursive: true, mode: 0o700 });
    chmodSync(home, 0o700);
  } catch (cause) {
    const message = `Cannot create ${home} (${messageOf(cause)}). Set CADRE_HOME to a folder that you can write to.`;
    throw new CadreError('invalid-config', message, { cause });
  }
  return {
    home,
    stateDir: join(isAbsolute(state) ? state : join(userHome, '.local', 'state'), 'cadre'),
    userHome,
    shipped: join(packageRoot, 'config'),
  };
}

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { CadreError } from '@cadre/protocol';
import type { Environment } from './git.ts';

const TIMEOUT_MS = 300_000;
/** These would point git at another repository or index. */
const MISLEADING = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|NAMESPACE|PREFIX)$/;

interface Options {
  input?: string | Buffer;
  cwd?: string;

  signal?: AbortSignal;
}

/** Git as the user has set it up, with their identity, signing key and credentials, but with no hook and no prompt. */
export class UserGit {
  readonly #root: string;
  readonly #environment: Environment;

  constructor(root: string, environment: Environment) {
    this.#root = root;
    this.#environment = environment;
  }

  /** Throws what git complains of, after `failure`. */
  async run(failure: string, args: string[], options: Options = {}): Promise<string> {
    const { code, said, complaint } = await this.#start(args, options);
    if (code === 0) return said;
    const cause = complaint
      .replace(/^(hint: .*|remote: *)$\n?|(?<=:\/\/)[^\s/@]+@/gm, '')
      .trim()
      .slice(-2000);
    throw new CadreError('conflict', `${failure} ${cause ? `Git says: ${cause}` : 'Git gave no answer in time.'}`);
  }

  /** Undefined where git says no. */
  async ask(args: string[], options: Options = {}): Promise<string | undefined> {
    const { code, said } = await this.#start(args, options);
    return code === 0 ? said : undefined;
  }

  async #start(
    args: string[],
    { input, cwd = this.#root, signal }: Options,
  ): Promise<{ code: number | null; said: string; complaint: string }> {
    const inherited = Object.entries(this.#environment()).filter(([name]) => !MISLEADING.test(name));
    const env = { ...Object.fromEntries(inherited), GIT_TERMINAL_PROMPT: '0' };
    // In a session of its own, ssh finds no terminal to ask on, and a step that has begun outlives Cadre.
    const child = spawn('git', ['-c', 'core.hooksPath=/dev/null', ...args], {
      cwd,
      env,
      signal,
      detached: true,
      timeout: TIMEOUT_MS,
    });
    child.stdin.on('error', () => {}).end(input);
    const [[code], said, complaint] = await Promise.all([once(child, 'close'), text(child.stdout), text(child.stderr)]);
    return { code, said: said.trim(), complaint };
  }
}

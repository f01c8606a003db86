import { dirname, resolve } from 'node:path';
import { CadreError, messageOf } from '@cadre/protocol';
import { decodeFields, encodeName } from '../disk/encoding.ts';
import { launch } from '../disk/launcher.ts';
import type { Filters } from './filters.ts';

export interface GitOptions {
  /** Sent to standard input: bytes as they are, or fields that are each ended by NUL. */
  input?: string[] | Buffer;
  /** Exit code 1 is an answer, not a failure. */
  mayAnswerNo?: boolean;
  /** Not much more than this is read. */
  maxBytes?: number;
}

/** The variables that programs may inherit. Git starts the repository's filters, which are programs too. */
export type Environment = () => NodeJS.ProcessEnv;

/** With these, git starts no hook or monitor and prints plain names. */
const QUIET = ['core.hooksPath=/dev/null', 'core.fsmonitor=false', 'core.quotePath=false', 'log.showSignature=false'];

/** No setting that would hide a file, refuse one or leave traces in the user's repository. */
const PLUMBING = [
  'core.untrackedCache=false',
  'core.splitIndex=false',
  'core.sparseCheckout=false',
  'core.ignoreStat=false',
  'core.trustctime=true',
  'core.checkStat=default',
  'core.safecrlf=false',
  'core.logAllRefUpdates=false',
  // A larger file would go into a pack, and objects are published by their loose files.
  'core.bigFileThreshold=1024g',
  'index.sparse=false',
  'index.version=4',
  'submodule.recurse=false',
  'merge.directoryRenames=false',
  'merge.conflictStyle=merge',
  'lfs.skipDownloadErrors=true',
];

/** These say where git and its settings are. Any other could point it at a different repository or index. */
const KEPT_VARIABLE = /^GIT_(EXEC_PATH|SSL_\w+|CONFIG_(GLOBAL|SYSTEM|NOSYSTEM|COUNT|KEY_\d+|VALUE_\d+))$/;
const NOT_FOUND = 127;
/** `merge-tree --write-tree`, on which landing rests, came with this version. */
const OLDEST_GIT = { major: 2, minor: 38 };

/** The arguments and environment of every git call that Cadre makes. */
export function gitCall(
  inherited: NodeJS.ProcessEnv,
  settings: string[],
  args: string[],
): { args: string[]; env: NodeJS.ProcessEnv } {
  const kept = Object.entries(inherited).filter(([name]) => !name.startsWith('GIT_') || KEPT_VARIABLE.test(name));
  return {
    args: [...[...QUIET, ...settings].flatMap((setting) => ['-c', setting]), ...args],
    env: { ...Object.fromEntries(kept), GIT_OPTIONAL_LOCKS: '0', GIT_TERMINAL_PROMPT: '0', GIT_PAGER: 'cat' },
  };
}

/** Runs plumbing commands at the top of a working tree. */
export class Git {
  readonly directory: string;
  readonly #environment: Environment;
  readonly #variables: Record<string, string>;
  readonly #filters: Filters | undefined;

  /** The checkout's `filters` start there, whichever folder is the working tree. */
  constructor(directory: string, environment: Environment, variables: Record<string, string> = {}, filters?: Filters) {
    this.#filters = filters;
    this.directory = directory;
    this.#environment = environment;
    this.#variables = variables;
  }

  with(variables: Record<string, string>): Git {
    return new Git(this.directory, this.#environment, { ...this.#variables, ...variables }, this.#filters);
  }

  withIndex(file: string): Git {
    return this.with({ GIT_INDEX_FILE: file });
  }

  /** The same repository, with another folder as its working tree. */
  in(directory: string): Git {
    return new Git(directory, this.#environment, { ...this.#variables, GIT_WORK_TREE: directory }, this.#filters);
  }

  /** The repository of its own that lies at this path. */
  nested(path: string): Git {
    return new Git(resolve(this.directory, path), this.#environment, {}, this.#filters);
  }

  async text(args: string[], options?: GitOptions): Promise<string> {
    return (await this.bytes(args, options)).toString().trim();
  }

  /** For commands given `-z`. */
  async fields(args: string[], options?: GitOptions): Promise<string[]> {
    return decodeFields(await this.bytes(args, options));
  }

  async bytes(args: string[], { input = [], mayAnswerNo, maxBytes }: GitOptions = {}): Promise<Buffer> {
    const { directory } = this;
    const env = this.#environment();
    const isAway = this.#variables.GIT_WORK_TREE && directory !== this.#filters?.checkout;
    const { settings = [], variables } = (isAway && (await this.#filters?.redirection(env))) || {};
    const call = gitCall(env, [...PLUMBING, ...settings], ['-C', directory, ...args]);
    const { code, stdout, stderr } = await asWorkspaceError(
      launch(call.env, {
        argv: ['git', ...call.args],
        variables: { GIT_CEILING_DIRECTORIES: dirname(directory), ...variables, ...this.#variables },
        input: Array.isArray(input) ? encodeName(input.map((field) => `${field}\0`).join('')) : input,
        // One more shows that there was more.
        maxBytes: maxBytes && maxBytes + 1,
      }),
    );
    if (code === 0 || (code === 1 && mayAnswerNo)) return stdout;
    if (code === NOT_FOUND) throw new CadreError('workspace-error', 'Git could not be started. Is it installed?');
    const cause = stderr.trim().slice(-2000) || `it ended with ${code}`;
    throw new CadreError('workspace-error', `git ${args[args[0] === '-c' ? 2 : 0]} failed in ${directory}: ${cause}`);
  }
}

/** Reports a failure of git or the disk as the expected failure that it is. */
export async function asWorkspaceError<T>(job: Promise<T>): Promise<T> {
  try {
    return await job;
  } catch (error) {
    if (error instanceof CadreError) throw error;
    throw new CadreError('workspace-error', `${messageOf(error)}. Fix that and try again.`, { cause: error });
  }
}

/** What git says of its version. Throws if it is missing or too old. */
export async function checkGitVersion(environment: Environment = () => process.env): Promise<string> {
  const said = await new Git('/', environment).text(['version']);
  const [major = 0, minor = 0] = said.match(/\d+/g)?.map(Number) ?? [];
  if (major > OLDEST_GIT.major || (major === OLDEST_GIT.major && minor >= OLDEST_GIT.minor)) return said;
  const needed = `${OLDEST_GIT.major}.${OLDEST_GIT.minor}`;
  throw new CadreError('workspace-error', `Cadre needs git ${needed} or newer, but found "${said}". Upgrade git.`);
}

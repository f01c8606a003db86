import { spawn } from 'node:child_process';
import { dirname } from 'node:path';
import { CadreError, messageOf } from '@cadre/protocol';
import { scrubEnvironment } from '../../commands/secrets.ts';
import { decodeFields, encodeName } from './names.ts';

export interface GitOptions {
  /** Sent to standard input, each ended by NUL. */
  input?: string[];
  /** The index file to use. */
  index?: string;
  env?: Record<string, string>;
  /** Exit code 1 is an answer, not a failure. */
  mayAnswerNo?: boolean;
  /** Git is stopped once it has printed more than this. */
  maxBytes?: number;
}

/** No hooks, and no setting that would hide a file, refuse one or leave traces in the user's repository. */
export const SETTINGS = [
  'core.hooksPath=/dev/null',
  'core.fsmonitor=false',
  'core.untrackedCache=false',
  'core.splitIndex=false',
  'core.sparseCheckout=false',
  'core.ignoreStat=false',
  'core.safecrlf=false',
  'core.logAllRefUpdates=false',
  'core.quotePath=false',
  'index.sparse=false',
  'index.version=4',
  'submodule.recurse=false',
  'merge.directoryRenames=false',
  'merge.conflictStyle=merge',
  'lfs.skipDownloadErrors=true',
];

/** These say where git and its settings are. Any other could point it at a different repository or index. */
const KEPT_VARIABLE = /^GIT_(EXEC_PATH|SSL_\w+|CONFIG_(GLOBAL|SYSTEM|NOSYSTEM|COUNT|KEY_\d+|VALUE_\d+))$/;
/** `merge-tree --write-tree`, on which landing rests, came with this version. */
const OLDEST_GIT = { major: 2, minor: 38 };

let supported: { path: string | undefined; check: Promise<string> } | undefined;

/** The environment of a git call in `directory`, which must itself be the top of a working tree. */
export function gitEnvironment(directory: string): NodeJS.ProcessEnv {
  // Git starts the repository's filters, which are commands too.
  const kept = Object.entries(scrubEnvironment(process.env, [])).filter(
    ([name]) => !name.startsWith('GIT_') || KEPT_VARIABLE.test(name),
  );
  return {
    ...Object.fromEntries(kept),
    GIT_CEILING_DIRECTORIES: dirname(directory),
    GIT_OPTIONAL_LOCKS: '0',
    GIT_TERMINAL_PROMPT: '0',
  };
}

/** Runs a plumbing command. These bypass simple-git, which waits 50 ms after any command that prints nothing. */
export async function gitBytes(directory: string, args: string[], options: GitOptions = {}): Promise<Buffer> {
  if (!supported || supported.path !== process.env.PATH)
    supported = { path: process.env.PATH, check: checkGitVersion() };
  await supported.check.catch((error: unknown) => {
    supported = undefined;
    throw error;
  });
  return start(directory, args, options);
}

export async function git(directory: string, args: string[], options?: GitOptions): Promise<string> {
  return (await gitBytes(directory, args, options)).toString().trim();
}

/** For commands given `-z`. */
export async function gitFields(directory: string, args: string[], options?: GitOptions): Promise<string[]> {
  return decodeFields(await gitBytes(directory, args, options));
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
export async function checkGitVersion(): Promise<string> {
  const said = (await start('/', ['version'], {})).toString().trim();
  const [major = 0, minor = 0] = said.match(/\d+/g)?.map(Number) ?? [];
  if (major > OLDEST_GIT.major || (major === OLDEST_GIT.major && minor >= OLDEST_GIT.minor)) return said;
  const needed = `${OLDEST_GIT.major}.${OLDEST_GIT.minor}`;
  throw new CadreError('workspace-error', `Cadre needs git ${needed} or newer, but found "${said}". Upgrade git.`);
}

function start(directory: string, args: string[], options: GitOptions): Promise<Buffer> {
  const env = { ...gitEnvironment(directory), GIT_INDEX_FILE: options.index, ...options.env };
  const child = spawn('git', ['-C', directory, ...SETTINGS.flatMap((setting) => ['-c', setting]), ...args], { env });
  const stdout: Buffer[] = [];
  const stderr: Buffer[] = [];
  let room = options.maxBytes ?? Number.POSITIVE_INFINITY;
  child.stdout.on('data', (chunk: Buffer) => {
    stdout.push(chunk);
    room -= chunk.length;
    if (room < 0) child.kill();
  });
  child.stderr.on('data', (chunk: Buffer) => stderr.push(chunk));
  // Git closes its input early only when it fails, and then its own message says more than EPIPE.
  child.stdin.on('error', () => undefined);
  child.stdin.end(encodeName(options.input?.map((field) => `${field}\0`).join('') ?? ''));
  return new Promise((resolve, reject) => {
    child.on('error', (error) => {
      reject(new CadreError('workspace-error', `Git could not be started (${error.message}). Is it installed?`));
    });
    child.on('close', (code, signal) => {
      if (code === 0 || room < 0 || (code === 1 && options.mayAnswerNo)) return resolve(Buffer.concat(stdout));
      const cause = Buffer.concat(stderr).toString().trim().slice(-2000) || `it ended with ${signal ?? code}`;
      reject(new CadreError('workspace-error', `git ${args[0]} failed in ${directory}: ${cause}`));
    });
  });
}

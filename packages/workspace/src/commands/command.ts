/** What the OS sandbox lets a command do. */
export interface Confinement {
  /** The one folder that it may write, less `.git`, `.cadre`, `.claude` and `.mcp.json`. */
  workspace: string;
  /** `agent` cannot read `.env` and key files; `setup` may reach package registries and caches. */
  purpose: 'agent' | 'check' | 'setup';
  allowHosts: string[];
  allowWrite: string[];
}

export interface Command {
  /** A shell line, or with `args` a program that is started with no shell. */
  command: string;
  args?: string[];
  cwd: string;
  /** Added to the scrubbed environment. */
  env?: Record<string, string>;
  stdin?: string;
  timeoutMs: number;
  signal?: AbortSignal;
  /** Left out to run unconfined. */
  confinement?: Confinement;
}

export interface CommandResult {
  /** Null when it was killed. A program that cannot be started gives 127, with the reason as its output. */
  exitCode: number | null;
  /** Both streams in order of arrival. Of a long one, the start and the end are kept. */
  output: string;
  stdout: string;
  stderr: string;
  timedOut: boolean;
  /** When it failed because of the sandbox: what was denied, and the setting that lifts it. */
  denial?: string;
}

/** Rejects only with the signal's reason, once the command's whole process tree has ended. */
export type RunCommand = (command: Command) => Promise<CommandResult>;

import { join } from 'node:path';

/** A worktree shown at its checkout's own path, so that whatever names the checkout leads to the worktree. */
export interface View {
  /** The checkout. */
  at: string;
  /** The checkout's folders that show through, copy-on-write: what a command writes there goes to the worktree. */
  layers: string[];
  /** The checkout's files that show through, read-only. */
  lent: string[];
}

/** What deny rules keep from agents. A glob begins at the repository's top, unless it is absolute. */
export interface Denied {
  read: string[];
  write: string[];
}

/** What the user allows sandboxed commands. */
export interface Grants {
  /** `registries` stands for the package registries and the user's mirrors. */
  allowHosts: string[];
  allowWrite: string[];
  passEnv: string[];
  /** Binds an agent's commands, and no check. */
  denied?: Denied;
}

/** What the OS sandbox lets a command do. */
export interface Confinement extends Grants {
  /** The one folder that it may write, less the `.git`, `.cadre`, `.claude` and `.mcp.json` that are in it. */
  workspace: string;
  /** `agent` gets no credentials, and cannot read `.env` and key files. */
  purpose: 'agent' | 'check';
  /** The checkout that the workspace is a worktree of. */
  checkout?: string;
  /** The worktree's own git folder, and the link in it that leads to the checkout's objects. */
  git?: { folder: string; objects: string };
  view?: View;
  /** Whether it may read the key file at this path of the workspace. */
  isOpenKey?(path: string): boolean;
  /** What it writes to the workspace is gone when it ends. */
  leavesNoTrace?: boolean;
  /** It may write only its `own` folders in the workspace. */
  isReadOnly?: boolean;
  /** While it runs, the agent's other commands in this workspace share its loopback. */
  sharesLoopback?: boolean;
  /** More folders that it may write. */
  own?: string[];
}

export interface Command {
  /** A shell line, or with `args` a program that is started with no shell. */
  command: string;
  args?: string[];
  /** As the command sees it. */
  cwd: string;
  /** Added to the environment. */
  env?: Record<string, string>;
  /** Changes the environment that it inherits. */
  adapt?(inherited: Record<string, string>): Record<string, string>;
  stdin?: string;
  timeoutMs: number;
  signal?: AbortSignal;
  /** Gets its `output` as it comes, and a way to see what is still being drawn. */
  onOutput?(text: string, pending: () => string): void;
  /** Left out to run unconfined. */
  confinement?: Confinement;
}

export interface CommandResult {
  /** Null when it was killed. A program that cannot be started gives 127, with the reason as its output. */
  exitCode: number | null;
  /** Both streams in order of arrival, without colours or progress frames. Of a long one, the start and the end are kept. */
  output: string;
  stdout: string;
  stderr: string;
  timedOut: boolean;
  /** What its output suggests that the sandbox denied, and how to lift that. It decides nothing. */
  hint?: string;
}

/** Rejects only with the signal's reason, once the command's whole process tree has ended. */
export type RunCommand = (command: Command) => Promise<CommandResult>;

/** How a command is confined, wherever it runs. */
export type Terms = Grants & Pick<Confinement, 'purpose'>;

export type Placement = Pick<Command, 'cwd' | 'adapt' | 'confinement'>;

/** An agent's shell line, wherever it runs. */
export interface Launch extends Pick<Command, 'command' | 'env' | 'timeoutMs' | 'signal' | 'onOutput'> {
  /** Where it starts, relative to the project. */
  folder: string;
  /** It goes on in the background. */
  outlasts?: boolean;
}

/** Runs it where the agent works, and settles as `RunCommand` does. */
export type Start = (launch: Launch) => Promise<CommandResult>;

/** The checkout or a worktree, as a place to run commands in. */
export interface Place {
  /** `folder` is relative to its top. With no terms the command runs unconfined. */
  placement(folder: string, terms: Terms | undefined): Promise<Placement>;
  /** A configured command that begins with the checkout's path, as it must be run here. */
  reword(command: string): string;
  /** A command's output with the checkout's path for this place's, which means nothing to others. */
  asInCheckout(output: string): string;
}

export const REGISTRIES = 'registries';

export function inFolder(directory: string, more?: Pick<Confinement, 'leavesNoTrace' | 'isReadOnly' | 'own'>): Place {
  return {
    placement: async (folder, terms) => ({
      cwd: join(directory, folder),
      confinement: terms && { ...terms, ...more, workspace: directory },
    }),
    reword: (command) => command,
    asInCheckout: (output) => output,
  };
}

export function startAt(run: RunCommand, { cwd, adapt, confinement }: Placement): Start {
  return ({ folder, outlasts: sharesLoopback, ...launch }) =>
    run({ ...launch, cwd: join(cwd, folder), adapt, confinement: confinement && { ...confinement, sharesLoopback } });
}

import type { CheckResult } from '@cadre/protocol';
import { type Start, startAt } from '../commands/command.ts';
import { type GateJob, type GateVenue, gateTree } from '../gate/run-gate.ts';
import type { Setup } from '../worktrees/installer.ts';
import type { Worktree } from '../worktrees/worktree.ts';

/** What one command of a writer's needs. */
export interface CommandJob {
  repository: GateJob['repository'];
  worktree: Worktree;
  setup: Setup;
  /** What file tools have written there. It counts even if git ignores it. */
  written: string[];
  branch?: string;
  isConfined: boolean;
  /** Beyond those that the settings allow. */
  hosts: string[];
}

/** A worktree with its dependencies, ready for one command. */
export interface Prepared {
  /** The install that failed, if one did. */
  failure?: CheckResult[];
  /** By the time it settles, the worktree has the command's edits. */
  start: Start;
  /** Gives up what was held for the command, unless that has been started. */
  abandon(): void;
}

/** Where writers' commands and the gate run: on this machine, or on workers. */
export interface Venue extends GateVenue {
  prepare(job: CommandJob): Promise<Prepared>;
}

export const THIS_MACHINE: Venue = {
  gate: gateTree,
  hasRoomFor: async () => false,

  async prepare({ worktree, setup, written, isConfined, hosts }) {
    const { failure } = await worktree.prepare(setup, isConfined, written);
    const sandbox = isConfined ? setup.sandbox : undefined;
    const terms = sandbox && { ...sandbox, purpose: 'agent' as const, allowHosts: [...sandbox.allowHosts, ...hosts] };
    const start = startAt(setup.run, await worktree.placement(setup.project, terms));
    return { failure, start: (launch) => start({ ...launch, command: worktree.reword(launch.command) }), abandon() {} };
  },
};

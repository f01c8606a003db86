import { randomUUID } from 'node:crypto';
import { join, posix } from 'node:path';
import type { CheckResult, CommandConfig, GateResult } from '@cadre/protocol';
import { isFailure, runCheck, withRegistries } from '../commands/checks.ts';
import { inFolder, type Place } from '../commands/command.ts';
import type { Checkout } from '../working-tree/checkout.ts';
import type { Setup } from '../worktrees/installer.ts';
import { GATE_KEY, type Pool } from '../worktrees/pool.ts';

export interface Gate {
  commands: CommandConfig[];
  /** Relative to the project. */
  cwd: string;
  setup: Setup;
  venue: GateVenue;
}

export interface GateJob {
  repository: { checkout: Checkout; worktrees: Pool };
  gate: Omit<Gate, 'venue'>;
  /** Those of its commands that run. */
  due: CommandConfig[];
  tree: string;
  /** The files that the work changes. */
  changed?: string[];
  /** The branch that the tree is for, if not for the checkout. */
  branch?: string;
}

/** Where a gate runs. */
export interface GateVenue {
  /** In a worktree that holds nothing of earlier work. */
  gate(job: GateJob): Promise<GateResult>;
  /** Whether this many more gates would run at once without slowing each other. */
  hasRoomFor(gates: number): Promise<boolean>;
}

/** What decides a gate's verdict on a tree. */
export function termsOf(gate: Gate | undefined): string {
  return JSON.stringify([gate?.commands, gate?.cwd, gate?.setup.project, gate?.setup.commands, gate?.setup.sandbox]);
}

/** Runs the commands that are `due`, in order. */
export async function runGate(gate: GateJob['gate'], due: CommandConfig[], place: Place): Promise<GateResult> {
  const checks: CheckResult[] = [];
  for (const command of gate.commands) {
    const skipped: CheckResult = { name: command.name, status: 'skipped', output: '', durationMs: 0 };
    checks.push(
      due.includes(command) ? await runCheck(command, gate.setup, place, join(gate.setup.project, gate.cwd)) : skipped,
    );
  }
  return verdictOn(checks);
}

export function verdictOn(checks: CheckResult[]): GateResult {
  return { status: checks.some(isFailure) ? 'red' : 'green', checks };
}

/** Runs the gate on a tree, on this machine. */
export async function gateTree({
  repository: { worktrees: pool },
  gate,
  due,
  tree,
  branch,
}: GateJob): Promise<GateResult> {
  const key = GATE_KEY + randomUUID();
  const isConfined = due.every(({ sandbox }) => sandbox);
  try {
    const isLayered = Promise.resolve(isConfined && gate.setup.sandbox?.canLayer === true);
    const worktree = await pool.claim({ key, work: key, tree, branch, isLayered });
    const { failure, fetchesLate } = await worktree.prepare(gate.setup, isConfined);
    if (failure) return { status: 'setup-failed', checks: failure };
    return await runGate(fetchesLate ? { ...gate, setup: withRegistries(gate.setup) } : gate, due, worktree);
  } finally {
    await pool.release(key);
  }
}

/** Runs the gate where the user would. Where the sandbox can see to that, nothing that it writes there lasts. */
export function gateCheckout(root: string, gate: Gate, due: CommandConfig[]): Promise<GateResult> {
  return runGate(gate, due, inFolder(root, { leavesNoTrace: gate.setup.sandbox?.canLayer }));
}

/** The commands whose `paths` match one of `files`, which are relative to the repository's root. */
export async function commandsFor(gate: Gate, files: string[]): Promise<CommandConfig[]> {
  if (gate.commands.every(({ paths }) => !paths?.length)) return gate.commands;
  const { default: picomatch } = await import('picomatch');
  const inProject = files.map((file) => posix.relative(`/${gate.setup.project}`, `/${file}`));
  return gate.commands.filter(({ paths }) => {
    if (!paths?.length) return true;
    const ignore = paths.filter((glob) => glob.startsWith('!')).flatMap((glob) => withContents(glob.slice(1)));
    const globs = paths.filter((glob) => !glob.startsWith('!')).flatMap(withContents);
    const matches = picomatch(globs.length > 0 ? globs : ['**', '../**'], { dot: true, ignore });
    return inProject.some((file) => matches(file));
  });
}

/** `web` and `web/` mean what is in that folder; otherwise the command would silently never run. */
function withContents(glob: string): string[] {
  const bare = glob.replace(/^\/|\/$/g, '');
  return bare.endsWith('*') ? [bare] : [bare, `${bare}/**`];
}

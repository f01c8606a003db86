import { randomUUID } from 'node:crypto';
import { join, posix } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CadreError, type CheckResult, type CommandConfig, type GateResult } from '@cadre/protocol';
import { isFailure, runCheck, withRegistries } from '../commands/checks.ts';
import { inFolder, type Place } from '../commands/command.ts';
import { CLOCK_TICK_MS } from '../disk/entries.ts';
import { differences } from '../git/trees.ts';
import type { Checkout } from '../working-tree/checkout.ts';
import { hasSpoiltCopies } from '../worktrees/ignored-files.ts';
import type { Setup } from '../worktrees/installer.ts';
import { isMadeByTools } from '../worktrees/kinds.ts';
import { OldOutput } from '../worktrees/old-output.ts';
import { GATE_KEY, type Pool } from '../worktrees/pool.ts';
import { PRECAUTIONS, type Precaution } from '../worktrees/shared-builds.ts';

const KEPT_BUILDING =
  'A build folder in the checkout kept changing while the checks ran, and they fail without it. Land it once that has stopped.';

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
  /** If the work may have made some of the checkout's build output obsolete: the tree without it, and what it removes. */
  outdating?(): Promise<{ base: string; removed: string[] } | undefined>;
  /** Is told if the commands, not all in the sandbox, changed or deleted any of the user's files on this machine. */
  onRewrite?(): void;
}

/** Whether a run has the checkout's build output. One without it shows what the `removed` files leave over. */
interface Start {
  hasOutput: boolean;
  removed?: string[];
}

interface Outcome {
  result: GateResult;
  /** The checkout's build output. */
  output: string[];
}

/** Where a gate runs. */
export interface GateVenue {
  /** In a worktree that holds nothing of earlier work. */
  gate(job: GateJob): Promise<GateResult>;
  /** Whether this many more gates would run at once without slowing each other. */
  hasRoomFor(gates: number): Promise<boolean>;
}

/** What decides a gate's verdict on a tree. */
export function termsOf(gate: GateJob['gate'] | undefined): string {
  return JSON.stringify([gate?.commands, gate?.cwd, gate?.setup.project, gate?.setup.commands, gate?.setup.sandbox]);
}

/** Whether these of its commands all run in the sandbox. */
function isConfined({ setup }: GateJob['gate'], commands: CommandConfig[]): boolean {
  return setup.sandbox !== undefined && commands.every(({ sandbox }) => sandbox);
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
export async function gateTree(job: GateJob): Promise<GateResult> {
  const { result, output } = await gateUndisturbed(job, { hasOutput: true });
  const outdating = result.status === 'green' && output.length > 0 && (await job.outdating?.());
  if (!outdating) return result;
  const after = (await gateUndisturbed(job, { hasOutput: false, removed: outdating.removed })).result;
  if (after.status !== 'red') return result;
  // A check that does not build for itself fails without the output, whatever the work.
  const before = (await gateUndisturbed({ ...job, tree: outdating.base }, { hasOutput: false })).result;
  const isBroken = (check: CheckResult, at: number): boolean =>
    isFailure(check) && before.status !== 'setup-failed' && before.checks[at]?.status === 'passed';
  const hint = `It passes only on old build output. To see it fail, delete ${output.slice(0, 5).join(', ')} first.`;
  return verdictOn(
    after.checks.map((check, at) => (isBroken(check, at) ? { hint, ...check } : (result.checks[at] ?? check))),
  );
}

async function gateUndisturbed(job: GateJob, start: Start): Promise<Outcome> {
  for (const precaution of PRECAUTIONS) {
    const outcome = await gateOnce(job, start, precaution);
    // Without the user's output, the checks may lack what they need.
    if (outcome && (!precaution.hidesOthers || outcome.result.status === 'green')) return outcome;
    // Otherwise the next run could take the build that disturbed this one for a new one.
    await sleep(CLOCK_TICK_MS);
  }
  throw new CadreError('conflict', KEPT_BUILDING);
}

/** Undefined if a build in the checkout has come between. */
async function gateOnce(
  { repository: { checkout, worktrees: pool }, gate, due, tree, branch, onRewrite }: GateJob,
  { hasOutput, removed = [] }: Start,
  precaution: Precaution,
): Promise<Outcome | undefined> {
  const key = GATE_KEY + randomUUID();
  const isSandboxed = isConfined(gate, due);
  try {
    const isLayered = Promise.resolve(isSandboxed && gate.setup.sandbox?.canLayer === true);
    const worktree = await pool.claim({ key, work: key, tree, branch, isLayered });
    const old = new OldOutput(worktree.slot, termsOf(gate));
    if (!hasOutput) await old.remove();
    const { failure, fetchesLate } = await worktree.prepare(gate.setup, isSandboxed);
    if (failure) return { result: { status: 'setup-failed', checks: failure }, output: old.paths };
    const withheld = hasOutput ? await old.removeLeftovers() : [];
    const setup = fetchesLate ? withRegistries(gate.setup) : gate.setup;
    const result = await worktree.builds.guard(precaution, () => runGate({ ...gate, setup }, due, worktree));
    if (onRewrite && !isSandboxed && result?.status === 'red') {
      const changes = await differences(checkout.git, { base: tree, tree: await worktree.files.snapshot() });
      if (changes.some(({ before }) => before) || (await hasSpoiltCopies(worktree.slot))) onRewrite();
    }
    const hasWhollyPassed = result?.status === 'green' && due.length === gate.commands.length;
    if (removed.length > 0 && hasWhollyPassed) await old.noteLeftovers(removed);
    return result && { result: namingWithheld(result, withheld), output: old.paths };
  } finally {
    await pool.release(key);
  }
}

function namingWithheld(result: GateResult, withheld: string[]): GateResult {
  if (withheld.length === 0) return result;
  const hint = `It ran without ${withheld.slice(0, 5).join(', ')}, which the checks stopped building when earlier work \
deleted files. If something else builds that, the user must build it again in the checkout.`;
  return { ...result, checks: result.checks.map((check) => (isFailure(check) ? { hint, ...check } : check)) };
}

/** Nothing would keep a formatter outside the sandbox from the user's files. */
export function mayRunInCheckout(gate: Gate, commands: CommandConfig[], rewritesFiles: boolean): boolean {
  return !rewritesFiles || isConfined(gate, commands);
}

/** Runs the gate where the user would. In the sandbox its writes there do not last, or reach only what tools make. */
export async function gateCheckout(checkout: Checkout, gate: Gate, due: CommandConfig[]): Promise<GateResult> {
  const { root } = checkout;
  if (due.length === 0 || gate.setup.sandbox?.canLayer !== false)
    return runGate(gate, due, inFolder(root, { leavesNoTrace: true }));
  const own = (await checkout.unlisted()).ignored.filter((path) => isMadeByTools(root, path));
  return runGate(gate, due, inFolder(root, { isReadOnly: true, own: own.map((path) => join(root, path)) }));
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

import { relative } from 'node:path';
import type { GateResult } from '@cadre/protocol';
import type { Settings } from '@cadre/settings';
import type { Gate, Setup } from '@cadre/workspace';
import { clip } from '../clip.ts';
import { sandboxFor } from '../safety/sandbox.ts';
import type { Actor } from '../site/actor.ts';

const MAX_OUTPUT = 12_000;

export const ALREADY_RED = 'The checks were failing before this work began.';

export async function setupFor({ services, conversation }: Actor, settings: Settings): Promise<Setup> {
  return {
    commands: settings.config.agent.worktrees.setupCommands,
    project: relative(conversation.checkout, conversation.project),
    run: services.shell.run,
    sandbox: await sandboxFor(services, settings),
  };
}

export async function gateFor(actor: Actor, settings: Settings): Promise<Gate | undefined> {
  const { verifyCommands: commands, verifyCwd: cwd } = settings.config.agent;
  return commands.length > 0 ? { commands, cwd, setup: await setupFor(actor, settings) } : undefined;
}

export function failedChecks({ checks }: GateResult): GateResult['checks'] {
  return checks.filter(({ status }) => status !== 'passed' && status !== 'skipped');
}

export function summariseGate(gate: GateResult): string {
  const outcomes = { failed: 'failed', 'timed-out': 'timed out', denied: 'was denied by the sandbox' } as Record<
    string,
    string
  >;
  const failures = failedChecks(gate).map(({ name, status }) => `\`${name}\` ${outcomes[status]}`);
  return `${gate.status === 'setup-failed' ? 'Setup' : 'The check'} ${failures.join(', and ')}.`;
}

export function gateOutput(gate: GateResult, limit = MAX_OUTPUT): string {
  const failed = failedChecks(gate);
  return failed.map(({ name, output }) => `$ ${name}\n${clip(output.trim(), limit / failed.length)}`).join('\n\n');
}

export function redFeedback(gate: GateResult, alreadyRed: boolean, isolated: boolean): string {
  const where = isolated
    ? 'Your work has not landed. Your workspace now holds it merged with the latest state of the project.'
    : '';
  const advice = alreadyRed
    ? `${ALREADY_RED} Fix what your work is to blame for, and report the rest.`
    : 'Fix the cause, then end your reply.';
  return `${[summariseGate(gate), where, advice].filter(Boolean).join(' ')}\n\n${gateOutput(gate)}`;
}

export function conflictFeedback(files: string[]): string {
  return `Your work has not landed: it conflicts with changes that others made to ${files.join(', ')}. \
Your workspace now holds both, with conflict markers. Read each of these files, edit it so that it keeps the intent of both sides, \
then end your reply.`;
}

/** A checkout that was red already is worth one more try at most. */
export function hasRoundsLeft({ config }: Settings, rounds: number, alreadyRed: boolean): boolean {
  return rounds < Math.min(config.agent.verifyMaxRounds, alreadyRed ? 2 : Infinity);
}

import { relative } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { CommandConfig, Config, HookConfig, HookEvent } from '@cadre/protocol';
import type { ProjectConfigFile } from './schema.ts';

type ProjectAgent = NonNullable<ProjectConfigFile['agent']>;

/** A way in which a project's settings take away from what the user has set in the home. */
export interface Weakening {
  what: string;
  detail: string;
  /** What the user trusts. Left out when that is the project's own commands, which need trust anyway. */
  setting?: Record<string, unknown>;
}

/** Hooks that can send an agent back to work, until `verifyMaxRounds` overrules them. */
const ENDING_EVENTS: HookEvent[] = ['Stop', 'SubagentStop', 'TeammateIdle', 'TaskCompleted'];

export function weakeningsOf(home: Config, project: ProjectAgent = {}): Weakening[] {
  return [
    droppedCommands('gate commands', home.agent.verifyCommands, project.verifyCommands),
    movedGate(home, project),
    droppedCommands('setup commands', home.agent.worktrees.setupCommands, project.worktrees?.setupCommands),
    skippedReview(home, project),
    droppedReviewers(home, project),
    overruledHooks(home, project),
  ].filter((weakening) => weakening !== undefined);
}

export function leavesProject(folder: string): boolean {
  return folder.split('/').includes('..');
}

function droppedCommands(kind: string, home: CommandConfig[], project: CommandConfig[] = home): Weakening | undefined {
  const dropped = home.filter((command) => !project.some((other) => isAsStrict(other, command)));
  if (dropped.length === 0) return undefined;
  const lines = dropped.map(commandLine).join('\n');
  return project.length === 0
    ? { what: `Switches off your ${kind}`, detail: `These will not run:\n${lines}`, setting: { emptied: kind } }
    : { what: `Replaces your ${kind}`, detail: `These will not run as you set them:\n${lines}` };
}

function isAsStrict(project: CommandConfig, home: CommandConfig): boolean {
  const runsAsOften = !project.paths || Boolean(home.paths?.every((glob) => project.paths?.includes(glob)));
  return (
    isDeepStrictEqual([project.command, project.args], [home.command, home.args]) &&
    runsAsOften &&
    project.retries <= home.retries
  );
}

function movedGate({ agent }: Config, { verifyCommands, verifyCwd }: ProjectAgent): Weakening | undefined {
  if (verifyCwd === undefined || relative(agent.verifyCwd, verifyCwd) === '') return undefined;
  if (agent.verifyCommands.length === 0 || verifyCommands) return undefined;
  return {
    what: 'Moves your gate to another folder',
    detail: `Your gate commands will run in ${verifyCwd} instead of ${agent.verifyCwd}`,
    // A folder outside the project needs trust whatever the home has.
    setting: leavesProject(verifyCwd) ? undefined : { verifyCwd },
  };
}

function skippedReview({ agent }: Config, { landing }: ProjectAgent): Weakening | undefined {
  if (agent.landing !== 'review' || landing !== 'auto') return undefined;
  return {
    what: 'Switches off your review',
    detail: 'Work will land without waiting for you (landing: auto instead of review).',
    setting: { landing },
  };
}

function droppedReviewers({ agent }: Config, { reviewers = agent.reviewers }: ProjectAgent): Weakening | undefined {
  const dropped = agent.reviewers.filter((reviewer) => !reviewers.includes(reviewer));
  if (dropped.length === 0) return undefined;
  return {
    what: 'Takes away your reviewers',
    detail: `Work will land without being read by: ${dropped.join(', ')}`,
    setting: { droppedReviewers: dropped },
  };
}

function overruledHooks({ agent, hooks }: Config, { verifyMaxRounds }: ProjectAgent): Weakening | undefined {
  const blocking = hooks.filter((hook) => !hook.async && ENDING_EVENTS.includes(hook.event));
  if (blocking.length === 0 || verifyMaxRounds === undefined || verifyMaxRounds >= agent.verifyMaxRounds)
    return undefined;
  const effect = verifyMaxRounds === 1 ? 'can no longer send an agent back to work' : 'are overruled sooner';
  const lines = blocking.map((hook) => `${hook.event}: ${commandLine(hook)}`).join('\n');
  return {
    what: 'Weakens your hooks',
    detail: `With verifyMaxRounds: ${verifyMaxRounds} instead of ${agent.verifyMaxRounds}, these ${effect}:\n${lines}`,
    setting: { verifyMaxRounds },
  };
}

function commandLine({ command, args = [] }: CommandConfig | HookConfig): string {
  return [command, ...args].join(' ');
}

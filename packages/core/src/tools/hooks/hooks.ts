import { join } from 'node:path';
import { type HookConfig, type HookEvent, parseJson } from '@cadre/protocol';
import type { Settings } from '@cadre/settings';
import type { CommandResult } from '@cadre/workspace';
import * as z from 'zod';
import { clip, headline } from '../../base/text.ts';
import type { Machine } from '../../changes/sandbox.ts';
import type { Workspace } from '../../changes/workspace.ts';
import type { Actor } from '../../requests/actor.ts';

const MAX_OUTPUT = 10_000;

export interface HookCaller {
  actor: Actor;
  settings: Settings;
  workspace: Workspace;
  machine: Machine;
  /** An asynchronous hook ends with its request. */
  lifetime: AbortSignal;
  notes: Set<string>;
}

export interface HookVerdict {
  /** The feedback of the hooks that block. */
  blocked?: string;
  /** Why the agent is to stop altogether. */
  halted?: string;
  asksUser?: boolean;
  /** For the model to read. */
  context?: string;
  updatedInput?: Record<string, unknown>;
}

const HookOutput = z.object({
  continue: z.boolean().nullish(),
  stopReason: z.string().nullish(),
  decision: z.string().nullish(),
  reason: z.string().nullish(),
  hookSpecificOutput: z
    .object({
      permissionDecision: z.string().nullish(),
      permissionDecisionReason: z.string().nullish(),
      additionalContext: z.string().nullish(),
      updatedInput: z.record(z.string(), z.unknown()).nullish(),
    })
    .nullish(),
});

/** As in Claude Code, only exit 2 or a decision on standard output blocks: a broken hook does not. */
function verdictOf(event: HookEvent, { exitCode, stdout, stderr }: CommandResult): HookVerdict {
  const output = HookOutput.safeParse(parseJson(stdout)).data;
  const specific = output?.hookSpecificOutput;
  const denies = output?.decision === 'block' || specific?.permissionDecision === 'deny';
  const feedback = (denies && (specific?.permissionDecisionReason ?? output?.reason)) || stderr.trim();
  const plain = event === 'UserPromptSubmit' && exitCode === 0 && !output ? stdout.trim() : undefined;
  return {
    blocked: exitCode === 2 || denies ? feedback || 'The hook gave no reason.' : undefined,
    halted: output?.continue === false ? output.stopReason || 'A hook stopped it.' : undefined,
    asksUser: specific?.permissionDecision === 'ask',
    context: specific?.additionalContext ?? plain,
    updatedInput: specific?.updatedInput ?? undefined,
  };
}

function failureOf({ exitCode, timedOut, hint }: CommandResult): string | undefined {
  if (exitCode === 0 || exitCode === 2) return undefined;
  return [timedOut ? 'timed out' : `exited with ${exitCode}`, 'and so blocked nothing.', hint]
    .filter(Boolean)
    .join(' ');
}

function combined(verdicts: HookVerdict[]): HookVerdict {
  const joined = (field: 'blocked' | 'halted' | 'context'): string | undefined =>
    clip(verdicts.flatMap((verdict) => verdict[field] || []).join('\n'), MAX_OUTPUT) || undefined;
  return {
    blocked: joined('blocked'),
    halted: joined('halted'),
    context: joined('context'),
    asksUser: verdicts.some(({ asksUser }) => asksUser),
    updatedInput: verdicts.findLast(({ updatedInput }) => updatedInput)?.updatedInput,
  };
}

/** A list of exact names, or else a regular expression. */
export function matches(matcher: string | undefined, names: string[]): boolean {
  if (!matcher || matcher === '*') return true;
  if (/^[\w\s,|-]+$/.test(matcher)) return matcher.split(/[,|]/).some((name) => names.includes(name.trim()));
  return names.some((name) => new RegExp(matcher).test(name));
}

/** The user's hooks, as one run or job sets them off. */
export class Hooks {
  readonly #caller: HookCaller;

  constructor(caller: HookCaller) {
    this.#caller = caller;
  }

  for(event: HookEvent): HookConfig[] {
    return this.#caller.settings.config.hooks.filter((hook) => hook.event === event);
  }

  /** Runs an event's hooks side by side, in the caller's workspace, with the event's JSON on standard input. */
  async run(event: HookEvent, fields: Record<string, unknown>, hooks = this.for(event)): Promise<HookVerdict> {
    if (hooks.length === 0) return {};
    // One outside the sandbox decides where the others see the workspace.
    await this.#folder(hooks);
    return combined(await Promise.all(hooks.map((hook) => this.#runOne(hook, fields))));
  }

  /** A path that a tool was given, as these hooks will see it. */
  async pathFor(hooks: HookConfig[], path: string): Promise<string> {
    return join(await this.#folder(hooks), (await this.#caller.workspace.files()).locate(path, 'read').relative);
  }

  async #folder(hooks: HookConfig[]): Promise<string> {
    return (await this.#caller.workspace.commands.placeHook(hooks.every(({ sandbox }) => sandbox))).cwd;
  }

  /** What the UserPromptSubmit hooks make of a user's message. */
  async screen(prompt: string): Promise<{ objection?: string; context?: string }> {
    const { blocked, halted, context } = await this.run('UserPromptSubmit', { prompt });
    const reason = blocked ?? halted;
    return { objection: reason && `A message was blocked: ${reason}`, context };
  }

  async #runOne(
    { event, command, args, timeoutMs, sandbox, async: isAsync }: HookConfig,
    fields: Record<string, unknown>,
  ): Promise<HookVerdict> {
    const { actor, workspace, machine, lifetime, notes } = this.#caller;
    const { id, parentId, rootId, agentId, project } = actor.conversation;
    const placement = await workspace.commands.placeHook(sandbox);
    const agent = parentId ? { agent_id: id, agent_type: agentId } : {};
    const input = {
      session_id: rootId,
      transcript_path: '',
      cwd: placement.cwd,
      hook_event_name: event,
      ...agent,
      ...fields,
    };
    const env = { CLAUDE_PROJECT_DIR: project };
    const signal = isAsync ? lifetime : actor.signal;
    const result = machine.shell.run({
      ...placement,
      command,
      args,
      timeoutMs,
      stdin: JSON.stringify(input),
      env,
      signal,
    });
    if (isAsync) {
      // It has no say.
      result.catch(() => undefined);
      return {};
    }
    const failure = failureOf(await result);
    if (failure) notes.add(`hook-failed: ${event} \`${headline(command)}\` ${failure}`);
    return verdictOf(event, await result);
  }
}

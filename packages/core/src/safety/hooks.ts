import { join, relative } from 'node:path';
import type { HookConfig, HookEvent, NoteCode } from '@cadre/protocol';
import type { Settings } from '@cadre/settings';
import type { CommandResult } from '@cadre/workspace';
import * as z from 'zod';
import { clip, headline } from '../clip.ts';
import type { Workbench } from '../landing/workbench.ts';
import type { Actor } from '../site/actor.ts';
import { sandboxFor } from './sandbox.ts';

const MAX_OUTPUT = 10_000;

export const STOPPED_BY_HOOK: NoteCode = 'stopped-by-hook';

/** A run, or a job, whose hooks run in the checkout. */
export type HookCaller = Actor & { settings: Settings; workbench?: Workbench; notes?: Set<string> };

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

function parseOutput(stdout: string): z.infer<typeof HookOutput> | undefined {
  try {
    return HookOutput.parse(JSON.parse(stdout));
  } catch {
    return undefined;
  }
}

/** As in Claude Code, only exit 2 or a decision on standard output blocks: a broken hook does not. */
function verdictOf(event: HookEvent, { exitCode, stdout, stderr }: CommandResult): HookVerdict {
  const output = parseOutput(stdout);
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

function failureOf({ exitCode, timedOut, denial }: CommandResult): string | undefined {
  if (exitCode === 0 || exitCode === 2) return undefined;
  return [timedOut ? 'timed out' : `exited with ${exitCode}`, 'and so blocked nothing.', denial]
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

export function hooksFor({ settings }: HookCaller, event: HookEvent): HookConfig[] {
  return settings.config.hooks.filter((hook) => hook.event === event);
}

/** Runs an event's hooks side by side, in the caller's workspace, with the event's JSON on standard input. */
export async function runHooks(
  caller: HookCaller,
  event: HookEvent,
  fields: Record<string, unknown>,
  hooks = hooksFor(caller, event),
): Promise<HookVerdict> {
  if (hooks.length === 0) return {};
  const { services, settings, conversation } = caller;
  const workspace = (await caller.workbench?.readyForCommands()) ?? conversation.checkout;
  const cwd = join(workspace, relative(conversation.checkout, conversation.project));
  const agent = conversation.parentId ? { agent_id: conversation.id, agent_type: conversation.agentId } : {};
  const stdin = JSON.stringify({
    session_id: conversation.rootId,
    transcript_path: '',
    cwd,
    hook_event_name: event,
    ...agent,
    ...fields,
  });
  const sandbox = await sandboxFor(services, settings);

  const verdicts = hooks.map(async (hook): Promise<HookVerdict> => {
    const result = services.shell.run({
      command: hook.command,
      args: hook.args,
      timeoutMs: hook.timeoutMs,
      cwd,
      stdin,
      env: { CLAUDE_PROJECT_DIR: conversation.project },
      signal: hook.async ? caller.site.lifetimeOf(caller.requestId) : caller.signal,
      confinement: hook.sandbox && sandbox ? { ...sandbox, workspace, purpose: 'check' } : undefined,
    });
    if (!hook.async) {
      const failure = failureOf(await result);
      if (failure) caller.notes?.add(`hook-failed: ${event} \`${headline(hook.command)}\` ${failure}`);
      return verdictOf(event, await result);
    }
    // An asynchronous hook has no say, and ends with its request.
    result.catch(() => undefined);
    return {};
  });
  return combined(await Promise.all(verdicts));
}

/** What the UserPromptSubmit hooks make of a user's message. */
export async function screenPrompt(
  caller: HookCaller,
  prompt: string,
): Promise<{ objection?: string; context?: string }> {
  const { blocked, halted, context } = await runHooks(caller, 'UserPromptSubmit', { prompt });
  const reason = blocked ?? halted;
  return { objection: reason && `A message was blocked: ${reason}`, context };
}

import { HOOK_EVENTS, type HookConfig, type HookEvent } from '@cadre/protocol';
import * as z from 'zod';
import { choice, flag, numeric, once, section, words } from '../files/fields.ts';
import { DEFAULT_TIMEOUT_MS, MAX_TIMEOUT_MS } from './commands.ts';

export const handlerShape = once(() => ({
  type: choice(['command']).optional(),
  command: words(),
  args: z.array(z.string()).optional(),
  timeout: numeric(z.number().positive()).optional().describe('In seconds.'),
  if: words().optional(),
  async: flag().optional(),
  sandbox: flag().optional(),
  statusMessage: z.string().optional(),
  shell: choice(['bash']).optional(),
}));
type Handler = z.output<z.ZodObject<ReturnType<typeof handlerShape>>>;

export function matcherSchema(): z.ZodType<string | undefined> {
  return z
    .string()
    .refine(
      (matcher) => matcher === '*' || regExpOf(matcher),
      'must be tool names joined by "|", or a regular expression.',
    )
    .optional();
}

export function hooksSchema(): z.ZodType<HookConfig[]> {
  const groups = z.array(section({ matcher: matcherSchema(), hooks: z.array(section(handlerShape())) })).optional();
  return section(Object.fromEntries(HOOK_EVENTS.map((event) => [event, groups]))).transform((events) =>
    HOOK_EVENTS.flatMap((event) =>
      (events[event] ?? []).flatMap(({ matcher, hooks }) => hooks.map((handler) => toHook(event, matcher, handler))),
    ),
  );
}

export function toHook(event: HookEvent, matcher: string | undefined, handler: Handler): HookConfig {
  return {
    event,
    matcher: matcher === '*' || matcher === '' ? undefined : matcher,
    if: handler.if,
    command: handler.command,
    args: handler.args,
    timeoutMs: handler.timeout ? Math.min(Math.ceil(handler.timeout * 1000), MAX_TIMEOUT_MS) : DEFAULT_TIMEOUT_MS,
    async: handler.async ?? false,
    sandbox: handler.sandbox ?? true,
  };
}

/** The first of several copies stands, unless it cannot block and a later one can. */
export function withoutDuplicates(hooks: HookConfig[]): HookConfig[] {
  const kept = new Map<string, HookConfig>();
  for (const hook of hooks) {
    const key = JSON.stringify([hook.event, hook.matcher, hook.if, hook.command, hook.args]);
    const first = kept.get(key);
    if (!first || (first.async && !hook.async)) kept.set(key, hook);
  }
  return [...kept.values()];
}

/** A hook with `args` has no shell to fill in the project's folder for it. */
export function withProjectDir(hook: HookConfig, project: string): HookConfig {
  const fill = (text: string): string => text.replace(/\$\{CLAUDE_PROJECT_DIR\}/g, () => project);
  return hook.args ? { ...hook, command: fill(hook.command), args: hook.args.map(fill) } : hook;
}

export function regExpOf(source: string): RegExp | undefined {
  try {
    return new RegExp(source);
  } catch {
    return undefined;
  }
}

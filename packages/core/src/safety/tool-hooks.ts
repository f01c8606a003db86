import { resolve } from 'node:path';
import type { HookConfig, ToolCall } from '@cadre/protocol';
import { isDenied } from '@cadre/workspace';
import type { ActiveRun } from '../run/active-run.ts';
import { canWrite } from '../tools/offer.ts';
import { type HookVerdict, hooksFor, matches, runHooks } from './hooks.ts';

/** Hooks are written for Claude Code, so they see its name for a tool, and for each argument. */
const IN_CLAUDE_CODE: Record<string, { name: string; fields?: Record<string, string> }> = {
  read_file: { name: 'Read', fields: { path: 'file_path' } },
  write_file: { name: 'Write', fields: { path: 'file_path' } },
  edit_file: {
    name: 'Edit',
    fields: { path: 'file_path', oldString: 'old_string', newString: 'new_string', replaceAll: 'replace_all' },
  },
  run_command: {
    name: 'Bash',
    fields: { timeoutMs: 'timeout', background: 'run_in_background', unsandboxed: 'dangerouslyDisableSandbox' },
  },
  grep: { name: 'Grep' },
  glob: { name: 'Glob' },
  web_fetch: { name: 'WebFetch' },
  load_skill: { name: 'Skill', fields: { name: 'skill' } },
  run_specialist: { name: 'Agent', fields: { agentId: 'subagent_type', task: 'prompt' } },
  send_message: { name: 'SendMessage' },
};

type Args = ToolCall['args'];

function renamed(args: Args, names: Record<string, string>): Args {
  return Object.fromEntries(Object.entries(args).map(([field, value]) => [names[field] ?? field, value]));
}

export interface HookedCall {
  id: string;
  name: string;
  args: Args;
  subject: string | undefined;
}

async function applying(hooks: HookConfig[], { name, subject }: HookedCall): Promise<HookConfig[]> {
  const names = [name, IN_CLAUDE_CODE[name]?.name ?? name, ...(name === 'run_specialist' ? ['Task'] : [])];
  const applies = await Promise.all(
    hooks.map((hook) => matches(hook.matcher, names) && (!hook.if || isDenied([hook.if], name, subject))),
  );
  return hooks.filter((_, index) => applies[index]);
}

/** `updatedInput` comes back under Cadre's own argument names. */
export async function toolHooks(
  run: ActiveRun,
  event: 'PreToolUse' | 'PostToolUse',
  call: HookedCall,
  response?: string,
): Promise<HookVerdict> {
  const hooks = await applying(hooksFor(run, event), call);
  if (hooks.length === 0) return {};
  const { name = call.name, fields = {} } = IN_CLAUDE_CODE[call.name] ?? {};
  const input = renamed(call.args, fields);
  if (typeof input.file_path === 'string') input.file_path = resolve(await run.workbench.folder(), input.file_path);
  const details = { tool_name: name, tool_input: input, tool_use_id: call.id, tool_response: response };
  const runAll = (): Promise<HookVerdict> => runHooks(run, event, details, hooks);
  // What a formatter does to the file just written is part of the agent's work, and is undone with it.
  const verdict = await (event === 'PostToolUse' && canWrite([call.name])
    ? run.workbench.change({}, runAll)
    : runAll());
  const ours = Object.fromEntries(Object.entries(fields).map(([our, their]) => [their, our]));
  return { ...verdict, updatedInput: verdict.updatedInput && renamed(verdict.updatedInput, ours) };
}

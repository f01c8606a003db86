import { CLAUDE_TOOLS, type HookConfig, type ToolCall } from '@cadre/protocol';
import { isDenied } from '@cadre/workspace';
import { type Hooks, type HookVerdict, matches } from './hooks.ts';
import { responseOf } from './tool-response.ts';

/** Hooks are written for Claude Code, so they see its name for a tool, and for each argument. */
const FIELDS_IN_CLAUDE_CODE: Record<string, Record<string, string>> = {
  read_file: { path: 'file_path' },
  write_file: { path: 'file_path' },
  edit_file: { path: 'file_path', oldString: 'old_string', newString: 'new_string', replaceAll: 'replace_all' },
  run_command: { timeoutMs: 'timeout', background: 'run_in_background', unsandboxed: 'dangerouslyDisableSandbox' },
  grep: { ignoreCase: '-i', context: '-C', before: '-B', after: '-A', limit: 'head_limit' },
  load_skill: { name: 'skill' },
  run_specialist: { agentId: 'subagent_type', task: 'prompt' },
};

/** The one that Claude Code uses today comes first. */
function namesInClaudeCode(tool: string): string[] {
  return Object.keys(CLAUDE_TOOLS).filter((name) => CLAUDE_TOOLS[name] === tool);
}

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

type ToolEvent = 'PreToolUse' | 'PostToolUse';

export async function hooksFor(
  kit: { hooks: Hooks },
  event: ToolEvent,
  { name, subject }: HookedCall,
): Promise<HookConfig[]> {
  const hooks = kit.hooks.for(event);
  const names = [name, ...namesInClaudeCode(name)];
  const applies = await Promise.all(
    hooks.map((hook) => matches(hook.matcher, names) && (!hook.if || isDenied([hook.if], name, subject))),
  );
  return hooks.filter((_, index) => applies[index]);
}

/** `updatedInput` comes back under Cadre's own argument names. */
export async function toolHooks(
  { hooks }: { hooks: Hooks },
  event: ToolEvent,
  call: HookedCall,
  result?: string,
): Promise<HookVerdict> {
  const due = await hooksFor({ hooks }, event, call);
  if (due.length === 0) return {};
  // Hooks expect one edit to a call. Only the first can be rewritten.
  const { furtherEdits, path } = call.args;
  for (const edit of event === 'PreToolUse' && call.name === 'edit_file' && Array.isArray(furtherEdits)
    ? furtherEdits
    : []) {
    const { updatedInput: _, ...verdict } = await toolHooks({ hooks }, event, { ...call, args: { path, ...edit } });
    if (verdict.blocked || verdict.halted) return verdict;
  }
  const fields = FIELDS_IN_CLAUDE_CODE[call.name] ?? {};
  const input = renamed(call.args, fields);
  if (typeof input.file_path === 'string') input.file_path = await hooks.pathFor(due, input.file_path);
  const [name = call.name] = namesInClaudeCode(call.name);
  const response = result === undefined ? undefined : responseOf(call.name, input, result);
  const verdict = await hooks.run(
    event,
    { tool_name: name, tool_input: input, tool_use_id: call.id, tool_response: response },
    due,
  );
  const ours = Object.fromEntries(Object.entries(fields).map(([our, their]) => [their, our]));
  return { ...verdict, updatedInput: verdict.updatedInput && renamed(verdict.updatedInput, ours) };
}

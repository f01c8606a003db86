export const EFFORTS = ['none', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max'] as const;
export type Effort = (typeof EFFORTS)[number];

export const MODES = ['solo', 'auto', 'deep'] as const;
export type Mode = (typeof MODES)[number];

export const AGENT_TIERS = ['primary', 'team', 'specialist'] as const;
export type AgentTier = (typeof AGENT_TIERS)[number];

export const MODEL_TIERS = ['quick', 'standard', 'complex'] as const;
export type ModelTier = (typeof MODEL_TIERS)[number];

export const PROVIDER_TYPES = [
  'anthropic',
  'openai',
  'openai-compatible',
  'bedrock',
  'vertex',
  'azure',
  'claude-code',
  'acp',
] as const;
export type ProviderType = (typeof PROVIDER_TYPES)[number];

export const NOTE_CATEGORIES = ['finding', 'decision', 'blocker'] as const;

export const HOOK_EVENTS = [
  'PreToolUse',
  'PostToolUse',
  'UserPromptSubmit',
  'Stop',
  'SubagentStop',
  'TaskCreated',
  'TaskCompleted',
  'TeammateIdle',
] as const;
export type HookEvent = (typeof HOOK_EVENTS)[number];

export const TOOL_GROUPS = {
  read: ['read_file', 'grep', 'glob', 'git_status', 'git_diff', 'git_log'],
  write: ['write_file', 'edit_file', 'run_command'],
  /** These come with `run_command`. */
  commands: ['read_output', 'stop_command', 'view_page'],
  /** These come with catalogues that are too large for the prompt. */
  catalogue: ['find_tools', 'use_tool'],
  user: ['ask_user'],
  /** For a colleague on a branch. */
  forge: ['open_pull_request'],
  reviewer: ['submit_review'],
  reach: ['web_fetch', 'load_skill'],
  delegation: ['run_specialist', 'handoff_to_colleague', 'assign_task', 'create_sub_conversation', 'propose_team'],
  lead: ['send_message', 'list_tasks', 'add_member', 'stop_member', 'review_plan'],
  member: ['send_message', 'list_tasks', 'report_blocked', 'submit_plan'],
  teamMemory: ['write_team_memory', 'read_team_memory'],
  memory: ['memory_search', 'memory_expand'],
} as const;
export type ToolName = (typeof TOOL_GROUPS)[keyof typeof TOOL_GROUPS][number];

/** Claude Code's tools, and Cadre's that are like them. Of two names for one, today's comes first. */
export const CLAUDE_TOOLS: Readonly<Record<string, ToolName>> = {
  Read: 'read_file',
  Grep: 'grep',
  Glob: 'glob',
  LS: 'glob',
  Write: 'write_file',
  Edit: 'edit_file',
  MultiEdit: 'edit_file',
  Bash: 'run_command',
  WebFetch: 'web_fetch',
  Skill: 'load_skill',
  Agent: 'run_specialist',
  Task: 'run_specialist',
  SendMessage: 'send_message',
};

/** What rules call a `run_command` with `inCheckout`, and each of a command's `hosts`. */
export const COMMAND_RULES = ['run_in_checkout', 'reach_host'];

export const TOOL_ALIASES: ReadonlyMap<string, ToolName> = new Map([['delegate_to_agent', 'run_specialist']]);

/** The picked model that asks for a tier to be chosen for each request. */
export const AUTO_MODEL = 'auto';

/** Splits `provider/model` at the first slash, since model ids may hold more. */
export function splitModel(reference: string): { provider: string; model: string } {
  const [provider = '', ...rest] = reference.split('/');
  return { provider, model: rest.join('/') };
}

/** Stands for a secret in whatever a model is sent, or Cadre writes down. */
export const SECRET_MASK = '[secret]';

export const MOST_ATTEMPTS = 8;

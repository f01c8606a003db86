import { TOOL_ALIASES, type ToolCall, type ToolName } from '@cadre/protocol';

/** What each tool's row says, and the argument that follows it. `@` stands for the agent that is named. */
const WORDS: Record<ToolName, [verb: string, subject?: string]> = {
  read_file: ['Read', 'path'],
  grep: ['Search for', 'pattern'],
  glob: ['Find files', 'pattern'],
  git_status: ['Git status'],
  git_diff: ['Git diff', 'path'],
  git_log: ['Git log', 'range'],
  write_file: ['Write', 'path'],
  edit_file: ['Edit', 'path'],
  run_command: ['Run', 'command'],
  web_fetch: ['Fetch', 'url'],
  load_skill: ['Load skill', 'name'],
  run_specialist: ['@', 'task'],
  handoff_to_colleague: ['Hand off to @', 'reason'],
  assign_task: ['Assign', 'title'],
  create_sub_conversation: ['Start', 'title'],
  propose_team: ['Propose a team', 'goalDescription'],
  send_message: ['Write to', 'to'],
  list_tasks: ['List tasks'],
  add_member: ['Add member', 'name'],
  stop_member: ['Stop member', 'member'],
  review_plan: ['Review the plan of', 'member'],
  report_blocked: ['Report a blocker', 'reason'],
  submit_plan: ['Submit a plan', 'plan'],
  write_team_memory: ['Note', 'key'],
  read_team_memory: ['Read team notes', 'key'],
  memory_search: ['Search memory for', 'query'],
  memory_expand: ['Open a memory'],
};

export function describeCall(
  { name, args }: ToolCall,
  nameOf: (agentId: string) => string,
): { verb: string; subject: string } {
  const tool = TOOL_ALIASES.get(name) ?? name;
  const [verb, key = ''] = Object.hasOwn(WORDS, tool)
    ? WORDS[tool as ToolName]
    : [name.replace(/^mcp__(.+?)__/, '$1: ')];
  const subject = args[key];
  return {
    verb: verb.replace('@', () => (typeof args.agentId === 'string' ? nameOf(args.agentId) : 'an agent')),
    subject: typeof subject === 'string' ? subject.slice(0, 300) : '',
  };
}

import { argument, TOOL_ALIASES, type ToolCall, type ToolName } from '@cadre/protocol';

interface Title {
  verb: string;
  subject: string;
}

const LONGEST = 300;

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
  read_output: ['Read the output of', 'id'],
  stop_command: ['Stop', 'id'],
  view_page: ['View', 'url'],
  find_tools: ['Find tools for', 'query'],
  use_tool: ['Use a tool'],
  ask_user: ['Ask you', 'question'],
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
  submit_plan: ['Submit a plan'],
  submit_review: ['Submit a review'],
  write_team_memory: ['Note', 'key'],
  read_team_memory: ['Read team notes', 'key'],
  open_pull_request: ['Open a pull request', 'title'],
  memory_search: ['Search memory for', 'query'],
  memory_expand: ['Open a memory'],
};

/** Of a tool that is not Cadre's own, the first argument that is text says most. */
function describeOther(name: string, args: unknown): Title {
  const values = typeof args === 'string' ? [args] : Object.values(args ?? {});
  const subject = values.find((value) => typeof value === 'string') ?? '';
  return { verb: name.replace(/^mcp__(.+?)__/, '$1: '), subject: subject.slice(0, LONGEST) };
}

/** `lineOf` gives the line of a background command, where that is known. */
export function describeCall(
  { name, args }: ToolCall,
  nameOf: (agentId: string) => string,
  lineOf?: (commandId: string) => string | undefined,
): Title {
  const tool = TOOL_ALIASES.get(name) ?? name;
  if (tool === 'use_tool' && typeof args.name === 'string')
    return describeOther(args.name, args.args ?? args.arguments);
  if (!Object.hasOwn(WORDS, tool)) return describeOther(name, args);
  const [verb, key] = WORDS[tool as ToolName];
  const given = (key && argument(args, key)) ?? '';
  const subject = key === 'id' ? (lineOf?.(given) ?? `command ${given}`) : given;
  const agentId = argument(args, 'agentId');
  return {
    verb: verb.replace('@', () => (agentId ? nameOf(agentId) : 'an agent')),
    subject: subject.slice(0, LONGEST),
  };
}

import { type Agent, type Conversation, TOOL_ALIASES, TOOL_GROUPS } from '@cadre/protocol';

const { read, write, commands, user, reach, delegation, lead, member, teamMemory, memory } = TOOL_GROUPS;
const WITHHELD_IN_SOLO = ['run_specialist', 'handoff_to_colleague', 'propose_team'];
const WITHHELD_FROM_MEMBERS = ['propose_team', 'handoff_to_colleague'];

export type Situation = Pick<Conversation, 'kind' | 'mode' | 'delegate'> & Partial<Pick<Conversation, 'branch'>>;

export function canWrite(names: string[]): boolean {
  return write.some((name) => names.includes(name));
}

export function canDelegate(names: string[]): boolean {
  return delegation.some((name) => names.includes(name));
}

/** `mcp__server` and `mcp__server__*` stand for all of a server's tools. */
export function covers(entry: string, name: string): boolean {
  const stem = entry.replace(/(__)?\*$/, '');
  return (TOOL_ALIASES.get(entry) ?? entry) === name || (entry.startsWith('mcp') && name.startsWith(`${stem}__`));
}

/** Whether the conversation's mode, which can change while it runs, rules a tool out. */
export function isWithheld(name: string, { kind, mode, delegate }: Situation): boolean {
  return (
    (mode === 'solo' && WITHHELD_IN_SOLO.includes(name)) ||
    // An attempt's work must stay in its own worktree until it is chosen.
    (kind === 'attempt' && canDelegate([name])) ||
    (kind === 'member' && WITHHELD_FROM_MEMBERS.includes(name)) ||
    (delegate && (canWrite([name]) || name === 'view_page' || name.startsWith('mcp__')))
  );
}

/** The names of the tools that an agent is offered, in one fixed order. `extras` are those that its project adds. */
export function toolNamesFor(
  agent: Agent,
  situation: Situation,
  extras: { mcp: string[]; hasSkills: boolean; leadsTeam?: boolean },
): string[] {
  if (situation.kind === 'reviewer')
    return [...read, ...(extras.hasSkills ? ['load_skill'] : []), ...memory, ...TOOL_GROUPS.reviewer];
  const isColleague = agent.tier !== 'specialist';
  const isMember = situation.kind === 'member';
  const usual = [...read, ...write, ...reach, ...extras.mcp, ...(isColleague ? delegation : [])];
  const known = [...read, ...write, ...commands, ...reach, ...delegation, ...lead, ...teamMemory, ...extras.mcp];
  const own = agent.tools ? known.filter((name) => agent.tools?.some((entry) => covers(entry, name))) : usual;
  const delegates = canDelegate(own);
  const given = [
    ...(own.includes('run_command') && !agent.disallowedTools?.includes('run_command') && !situation.delegate
      ? commands
      : []),
    ...(extras.hasSkills ? ['load_skill'] : []),
    ...(isMember ? member : (isColleague && delegates) || extras.leadsTeam ? lead : []),
    ...(delegates || !isColleague || isMember || extras.leadsTeam ? teamMemory : []),
    ...memory,
    ...user,
    ...(situation.kind === 'home' || situation.kind === 'chat' ? ['submit_plan'] : []),
    ...(situation.kind === 'chat' && situation.branch ? TOOL_GROUPS.forge : []),
  ];
  return [...new Set([...own, ...given])].filter(
    (name) => !isWithheld(name, situation) && !agent.disallowedTools?.some((entry) => covers(entry, name)),
  );
}

/** What the agent is offered when nothing about its conversation narrows it. */
export function usualToolNames(agent: Agent): string[] {
  return toolNamesFor(agent, { kind: 'chat', mode: 'auto', delegate: false }, { mcp: [], hasSkills: false });
}

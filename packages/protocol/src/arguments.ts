import type { ToolCall } from './transcript.ts';

/** What other agents' tools call Cadre's arguments. Case, hyphens and underscores never matter. */
const OTHER_NAMES: Record<string, string[]> = {
  path: ['filepath', 'file', 'filename', 'absolutepath', 'dirpath', 'directory'],
  content: ['contents', 'filetext'],
  oldString: ['oldtext', 'oldstr'],
  newString: ['newtext', 'newstr'],
  numbered: ['linenumbers', 'number'],
  pattern: ['query', 'regex'],
  glob: ['include'],
  ignoreCase: ['i', 'caseinsensitive'],
  literal: ['f', 'fixedstrings'],
  filesOnly: ['l', 'fileswithmatches'],
  context: ['c'],
  before: ['b'],
  after: ['a'],
  limit: ['headlimit', 'maxresults'],
  command: ['cmd'],
  cwd: ['workdir', 'workingdirectory', 'dirpath'],
  background: ['runinbackground', 'isbackground'],
  unsandboxed: ['dangerouslydisablesandbox'],
  id: ['taskid', 'shellid', 'bashid', 'sessionid'],
  waitMs: ['yieldtimems', 'timeoutms', 'timeout'],
  agentId: ['subagenttype', 'agent'],
  task: ['prompt'],
  name: ['skill'],
};

function folded(name: string): string {
  return name.toLowerCase().replace(/[-_]/g, '');
}

/** Which of a tool's `names` the model meant. */
export function ownName(given: string, names: string[]): string | undefined {
  const plain = folded(given);
  return names.find((name) => folded(name) === plain) ?? names.find((name) => OTHER_NAMES[name]?.includes(plain));
}

/** A call is stored as the model wrote it, so its argument may be under another name. */
export function argument(args: ToolCall['args'], name: string): string | undefined {
  const value = args[name] ?? args[Object.keys(args).find((key) => ownName(key, [name])) ?? name];
  return typeof value === 'string' || typeof value === 'number' ? String(value) : undefined;
}

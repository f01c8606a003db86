import type { ToolCall } from '@cadre/protocol';

type Args = ToolCall['args'];

/** As much of a JSON schema as says what a value should be. */
export interface Shape {
  type?: unknown;
  properties?: Record<string, Shape>;
  items?: Shape;
}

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
  waitMs: ['yieldtimems', 'timeoutms'],
  agentId: ['subagenttype', 'agent'],
  task: ['prompt'],
  name: ['skill'],
};

/** Labels for a person who watches, and grep's wish for the line numbers that it always gets. */
const WITHOUT_EFFECT = ['description', 'justification', 'n'];

function folded(name: string): string {
  return name.toLowerCase().replace(/[-_]/g, '');
}

function ownName(given: string, names: string[]): string | undefined {
  const plain = folded(given);
  return names.find((name) => folded(name) === plain) ?? names.find((name) => OTHER_NAMES[name]?.includes(plain));
}

/** A number, a boolean or a list may come as the string that spells it. */
function typed(value: unknown, { type }: Shape): unknown {
  if (typeof value === 'number' && type === 'string') return String(value);
  if (typeof value !== 'string' || type === undefined || type === 'string') return value;
  try {
    return JSON.parse(type === 'boolean' ? value.toLowerCase() : value);
  } catch {
    return value;
  }
}

/** The value under the shape's own names and types. The names that it has no use for are added to `unknown`. */
export function understood(given: unknown, shape: Shape, unknown: string[]): unknown {
  const value = typed(given, shape);
  const { items, properties } = shape;
  if (items && Array.isArray(value)) return value.map((item) => understood(item, items, unknown));
  if (!properties || typeof value !== 'object' || value === null) return value;
  const args: Args = {};
  // Models often send null for an argument that they mean to leave out.
  for (const [key, each] of Object.entries(value).filter(([, each]) => each !== null)) {
    const name = Object.hasOwn(properties, key) ? key : ownName(key, Object.keys(properties));
    if (name && (name === key || !(name in args))) args[name] = understood(each, properties[name] ?? {}, unknown);
    else if (!WITHOUT_EFFECT.includes(folded(key))) unknown.push(key);
  }
  return args;
}

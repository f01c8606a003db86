import type { ToolCall } from '@cadre/protocol';

type Args = ToolCall['args'];

/** A call is stored as the model wrote it, which may be with the names that other agents' tools use. */
const OTHER_NAMES: Record<string, string[]> = {
  path: ['filepath', 'file', 'filename', 'absolutepath', 'dirpath', 'directory'],
  content: ['contents', 'filetext'],
  oldString: ['oldtext', 'oldstr'],
  newString: ['newtext', 'newstr'],
  pattern: ['query', 'regex'],
  command: ['cmd'],
  id: ['taskid', 'shellid', 'bashid', 'sessionid'],
  agentId: ['subagenttype', 'agent'],
  task: ['prompt'],
  name: ['skill'],
};

export function argument(args: Args, name: string): string | undefined {
  const names = [name.toLowerCase(), ...(OTHER_NAMES[name] ?? [])];
  const given = Object.keys(args).find((key) => names.includes(key.toLowerCase().replace(/[-_]/g, '')));
  const value = args[name] ?? args[given ?? name];
  return typeof value === 'string' || typeof value === 'number' ? String(value) : undefined;
}

/** Each replacement of an `edit_file`, whether it makes one or a list of them. */
export function editsIn(args: Args): [before: string, after: string][] {
  const edits: Args[] = [args, args.edits, args.furtherEdits].flat().map(Object);
  return edits.flatMap((edit): [string, string][] => {
    const [before, after] = [argument(edit, 'oldString'), argument(edit, 'newString')];
    return before === undefined || after === undefined ? [] : [[before, after]];
  });
}

/** A stretch of a command's body: prose, or a shell line whose output is to stand in its place. */
export type CommandPart = { prose: string; line?: never } | { prose?: never; line: string };

/** In the line as !`date`, or as a block that opens with ```! */
const EMBEDDED = /(?<=^|\s)!`([^`\n]+)`|^```!\n(.+?)\n```/gms;
/** A price such as $1.50 is none. */
const PLACEHOLDER = /\$(?:ARGUMENTS\[(\d+)\]|(\d)(?!\w|[.,]\d)|([A-Za-z_]\w*(?:-\w+)*))/g;

export function partsOf(body: string): CommandPart[] {
  const parts: CommandPart[] = [];
  let position = 0;
  for (const { 0: whole, 1: inline, 2: block = '', index } of body.matchAll(EMBEDDED)) {
    parts.push({ prose: body.slice(position, index) }, { line: inline ?? block });
    position = index + whole.length;
  }
  return [...parts, { prose: body.slice(position) }];
}

/** The body is split first, so that nothing typed becomes a shell line of its own. */
export function withArguments(body: string, typed: string, names: string[]): CommandPart[] {
  const words = [...typed.matchAll(/"([^"]*)"(?!\S)|'([^']*)'(?!\S)|\S+/g)].map(([word, a, b]) => a ?? b ?? word);
  // Claude Code once counted from $1 and now counts from $0. A file shows which it was written for.
  const countsFromZero = [...body.matchAll(PLACEHOLDER)].some(([, index, digit]) => index || digit === '0');
  const named = (name: string): string | undefined => {
    if (name === 'ARGUMENTS') return typed;
    if (names.includes(name)) return words[names.indexOf(name)] ?? '';
    const [, stem, suffix] = /^(.+)(-\w+)$/.exec(name) ?? [];
    return stem && named(stem)?.concat(suffix ?? '');
  };
  const fill = (text: string): string =>
    text.replace(PLACEHOLDER, (written, index?: string, digit?: string, name?: string) => {
      if (name) return named(name) ?? written;
      return words[Number(index ?? Number(digit) - (countsFromZero ? 0 : 1))] ?? written;
    });
  return partsOf(body).map(({ prose, line }) => (line === undefined ? { prose: fill(prose) } : { line: fill(line) }));
}

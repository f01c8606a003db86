import { basename } from 'node:path';
import { forEachChild, parse, type SyntaxNode } from 'unbash';

/** Syntax that only arranges commands and their words. Anything else could set a variable or write a file. */
const PLAIN_SYNTAX = new Set<SyntaxNode['type']>([
  ...(['Statement', 'Pipeline', 'AndOr', 'Subshell', 'BraceGroup', 'CompoundList', 'Redirected'] as const),
  ...(['If', 'Elif', 'While', 'Negation', 'Time', 'Command', 'FileDescriptor', 'Word', 'Literal', 'Glob'] as const),
  ...(['SingleQuoted', 'DoubleQuoted', 'AnsiCQuoted', 'SimpleExpansion', 'BraceExpansion'] as const),
]);
const WRAPPERS = /^(sudo|doas|env|command|builtin|exec|nohup|setsid|nice|time|timeout|stdbuf|xargs|npx|find)$/;
const INTERPRETERS = /^(eval|(ba|da|z)?sh)$/;
const GIT = /^git (?!bisect run)/;
const KEEPS_IN_GIT = /^git (-[cC] \S+ |--\S+ )*(stash|add|commit)( |$)/;
const BESIDE_GIT = /^(cd|pwd|true|echo(?!.*\$))( |$)/;
const FILTERS = /^(head|tail|grep|cat|wc|sort|uniq|cut)( |$)/;
const MOST_WRAPPER_WORDS = 16;
const DEEPEST_SCRIPT = 4;

/** Each simple command as it is written. Undefined when the line does more than run them. */
export function plainCommands(line: string): string[] | undefined {
  const nodes = nodesOf(line);
  if (!nodes.every(isPlain)) return undefined;
  return nodes.flatMap((node) =>
    node.type === 'Command' ? [node.name, ...node.args].flatMap((word) => word?.text ?? []).join(' ') : [],
  );
}

/** Whether the line runs git, and beside it only what moves about or trims git's output. */
export function isOnlyGit(line: string): boolean {
  const commands = plainCommands(line) ?? [];
  const isAlongside = (command: string): boolean =>
    BESIDE_GIT.test(command) || (FILTERS.test(command) && line.includes(`| ${command}`));
  return (
    commands.some((command) => GIT.test(command)) &&
    commands.every((command) => GIT.test(command) || isAlongside(command))
  );
}

/** Whether the line may put edits into git, or take them from there, where a later line will look for them. */
export function keepsInGit(line: string): boolean {
  return possibleCommands(line).some((command) => KEEPS_IN_GIT.test(command));
}

/** Whatever the line may run, in each spelling: unquoted, without its folder, behind `sudo` or inside `sh -c`. */
export function possibleCommands(line: string, depth = 0): string[] {
  return nodesOf(line).flatMap((node) => {
    if (node.type !== 'Command' || !node.name) return [];
    const words = [node.name, ...node.args].map((word) => (word.type === 'Word' ? word.value : word.text));
    const starts = WRAPPERS.test(basename(node.name.value)) ? words.slice(0, MOST_WRAPPER_WORDS) : [node.name];
    const written = [node.name, ...node.args].map((word) => word.text).join(' ');
    return [written, ...starts.flatMap((_, start) => spellings(words.slice(start), depth))];
  });
}

function spellings([path = '', ...args]: string[], depth: number): string[] {
  const program = basename(path);
  const own = [path, program].map((name) => [name, ...args].join(' '));
  if (!INTERPRETERS.test(program) || depth >= DEEPEST_SCRIPT) return own;
  const script = args.slice(args.findIndex((arg) => /^-\w*c$/.test(arg)) + 1).join(' ');
  return [...own, ...possibleCommands(script, depth + 1)];
}

function nodesOf(line: string): SyntaxNode[] {
  const nodes: SyntaxNode[] = [parse(line)];
  for (const node of nodes) forEachChild(node, (child) => nodes.push(child));
  return nodes;
}

function isPlain(node: SyntaxNode): boolean {
  switch (node.type) {
    case 'Script':
      return !node.errors?.length;
    case 'CommandExpansion':
    case 'ProcessSubstitution':
      return node.script !== undefined;
    case 'ParameterExpansion':
      return !node.prefix && !node.index && !node.operation;
    case 'Redirect':
      return node.target?.text === '/dev/null' || (node.operator === '>&' && /^[12]$/.test(node.target?.text ?? ''));
    default:
      return PLAIN_SYNTAX.has(node.type);
  }
}

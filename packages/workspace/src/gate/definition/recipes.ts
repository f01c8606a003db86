import { posix } from 'node:path';
import { readArguments } from './arguments.ts';
import { foldersUp, type Reach } from './reach.ts';
import type { Call } from './shell.ts';

/** A rule, or with no targets any other line. */
interface Entry {
  line: string;
  targets: string[];
  needs: string[];
  recipe: string[];
}

const FOLDER_OPTIONS = '-C|--directory|-d|--working-directory';
const FILE_OPTIONS = '-f|--file|--makefile|--justfile';
const ASSIGNMENT = /^(?:(?:export|override|alias) +)?([\w.-]+)\s*([:?+]*)=\s*(.*)/;
const INCLUDE = /^(?:[-s]?include|import\??) +(.*)/;
/** Stands among the targets for the first rule's. */
const DEFAULT_GOAL = '';
const DEEPEST_VARIABLE = 6;

export async function followRecipes({ words, dir: start }: Call, reach: Reach, program: string): Promise<void> {
  const { operands, values } = readArguments(words.slice(1), `${FOLDER_OPTIONS}|${FILE_OPTIONS}`);
  const base = posix.resolve(start, ...values(FOLDER_OPTIONS));
  const usual =
    program === 'just'
      ? foldersUp(base).flatMap((folder) => ['justfile', 'Justfile', '.justfile'].map((name) => `${folder}/${name}`))
      : ['GNUmakefile', 'makefile', 'Makefile'];
  const named = values(FILE_OPTIONS);
  const main = await reach.firstOf((named.length > 0 ? named : usual).map((name) => posix.resolve(base, name)));
  if (!main) return;
  const dir = program === 'just' ? posix.dirname(main) : base;
  const variables = new Map(Object.entries({ MAKE: 'make', CURDIR: dir }));
  const expand = (text: string, depth = 0): string =>
    text.replace(/\$[({]([\w.-]+)[)}]|\{\{ *([\w-]+) *\}\}/g, (_, make, just) =>
      depth < DEEPEST_VARIABLE ? expand(variables.get(make ?? just) ?? '', depth + 1) : '',
    );
  const namesIn = (parts: string[]): string[] => wordsOf(expand(parts.join(' ')));

  const files = new Set([main]);
  const rules: Entry[] = [];
  for (const file of files) {
    for (const entry of entriesOf(file, (await reach.read(file)) ?? '')) {
      const [, name, operator, value = ''] = ASSIGNMENT.exec(entry.line) ?? [];
      const earlier = operator === '+' ? `${variables.get(name ?? '') ?? ''} ` : '';
      if (name) variables.set(name, earlier + value.replace(/^(['"])(.*)\1$/, '$2'));
      for (const included of namesIn([INCLUDE.exec(entry.line)?.[1] ?? ''])) {
        const path = posix.resolve(dir, included.replace(/['"]/g, ''));
        const [head = '', tail] = path.split('*');
        if (tail === undefined) files.add(path);
        else for (const other of reach.changed.keys()) if (fits(other, head, tail)) files.add(other);
      }
      if (entry.targets.length > 0) rules.push(entry);
    }
  }

  const asked = operands.filter((operand) => !/=|^\d+$/.test(operand));
  const first = variables.get('.DEFAULT_GOAL') ?? firstTarget(rules) ?? '';
  const goals = new Set(asked.length > 0 ? asked : [DEFAULT_GOAL, ...namesIn([first])]);
  const waiting = new Map(rules.map((rule) => [rule, namesIn(rule.targets)]));
  for (const goal of goals) {
    if (program === 'just') goals.add(variables.get(goal) ?? goal);
    for (const [rule, targets] of waiting) {
      if (!targets.some((target) => (target.includes('%') ? fits(goal, ...target.split('%')) : target === goal)))
        continue;
      waiting.delete(rule);
      for (const need of namesIn(rule.needs)) goals.add(need);
      for (const line of rule.recipe) await reach.run(expand(line).replace(/^[@+\s-]+|\$(?=\$)/g, ''), dir);
    }
  }
  for (const file of files) reach.targets.set(file, new Set([...(reach.targets.get(file) ?? []), ...goals]));
}

/** Rules that the gate does not reach are left out, and so are the names of files that the work adds or deletes. */
export function recipesDiffer(
  file: string,
  before: string | undefined,
  after: string | undefined,
  reach: Reach,
): boolean {
  const goals = reach.targets.get(file) ?? new Set();
  const essence = (text: string, change: 'isNew' | 'isDeleted'): string => {
    const ignored = new Set(
      [...reach.changed]
        .filter(([path, kind]) => kind[change] && !reach.files.has(path) && !reach.targets.has(path))
        .flatMap(([path]) => [posix.relative(posix.dirname(file), path), posix.basename(path)])
        .flatMap((name) => [name, `./${name}`, name.replace(/\.\w+$/, '.o')]),
    );
    const isReached = (target: string): boolean =>
      !ignored.has(target) && (goals.has(target) || /^\.|[$%]/.test(target));
    const entries = entriesOf(file, text);
    const lines = entries.flatMap(({ line, targets, needs, recipe }) => {
      if (targets[0] === '.PHONY') return needs.filter(isReached).map((name) => `.PHONY ${name}`);
      return targets.length === 0 || targets.some(isReached) ? [line, ...recipe] : [];
    });
    const kept = lines.map((line) => wordsOf(line).filter((word) => !ignored.has(word)));
    const said = kept.map((words) => words.join(' ')).filter((line) => !/^(\w+ \+=)?$/.test(line));
    return [goals.has(DEFAULT_GOAL) && firstTarget(entries), ...said].join('\n');
  };
  return after === undefined || essence(before ?? '', 'isDeleted') !== essence(after, 'isNew');
}

function entriesOf(file: string, text: string): Entry[] {
  const isJust = /(justfile|\.just)$/i.test(file);
  const entries: Entry[] = [];
  let rule: Entry | undefined;
  for (const written of text.replaceAll('\\\n', ' ').split('\n')) {
    const line = written.trim();
    if (/^(#(?!!)|$)/.test(line)) continue;
    if (rule && (isJust ? /^\s/ : /^\t/).test(written)) {
      rule.recipe.push(line);
      continue;
    }
    const [, head = '', needs = '', inline] = /^@?([^:#]+)::?(?![:=])([^;#]*)(?:;(.*))?/.exec(line) ?? [];
    const targets = ASSIGNMENT.test(line) ? [] : wordsOf(head).slice(0, isJust ? 1 : undefined);
    const entry = {
      line,
      targets,
      needs: wordsOf(isJust ? needs.replace(/[()]/g, ' ') : needs),
      recipe: inline ? [inline] : [],
    };
    entries.push(entry);
    if (targets.length > 0) rule = entry;
    else if (!/^(ifn?(eq|def)|else|endif)\b/.test(line)) rule = undefined;
  }
  return entries;
}

function firstTarget(entries: Entry[]): string | undefined {
  return entries.flatMap(({ targets }) => targets).find((target) => !/^\.|%/.test(target));
}

function fits(name: string, head = '', tail = ''): boolean {
  return name.startsWith(head) && name.endsWith(tail);
}

function wordsOf(text: string): string[] {
  return text.match(/\S+/g) ?? [];
}

import { codeOf, QUOTED, SLASH_COMMENT, type Test } from './source.ts';

const TEMPLATE = /`[^`\\]*(?:\\[\s\S][^`\\]*)*`?/;
const PATTERN = /(?<=[(,=:] ?)\/[^/\\\n]*(?:\\.[^/\\\n]*)*\/?/;
const CALL =
  /(?<![\w.$])(?:(?:t\.|Deno\.)?([xf]?)(it|test|describe|suite|context)((?:\.\w+){0,4})(?:" *")?|(?:t|this|ctx)\.(?:skip|todo))\(/g;
const TITLE = /\s*(" *")(?:\s*,\s*(\{[^{}]{0,400}))?/y;

export function javascriptTests(text: string): Test[] {
  const code = codeOf(text, [SLASH_COMMENT, QUOTED, TEMPLATE, PATTERN]);
  const closers = closingParentheses(code);
  const tests: Test[] = [];
  let skippedUntil = 0;
  let latest: { test: Test; end: number } | undefined;
  for (const { 0: call, 1: prefix, 2: kind, 3: modifiers = '', index } of code.matchAll(CALL)) {
    let open = index + call.length - 1;
    const tableEnd = closers.get(open);
    if (tableEnd && code[tableEnd + 1] === '(') open = tableEnd + 1;
    TITLE.lastIndex = open + 1;
    const [matched = '', title, options = ''] = TITLE.exec(code) ?? [];
    if (!kind || (!title && modifiers === '.skip')) {
      if (latest && index < latest.end) latest.test.isSkipped = true;
      continue;
    }
    if (/\.(step|use|extend|setTimeout|before\w+|after\w+)/.test(modifiers)) continue;
    const start = open + 2 + matched.indexOf('"');
    const name = title ? text.slice(start, start + title.length - 2) : '';
    const end = closers.get(open) ?? code.length;
    const isOff = /\.(skip|todo|fixme|runIf|fail)/.test(modifiers) || /\b(skip|todo)\b(?!: *false)/.test(options);
    if (isOff || prefix === 'x') skippedUntil = Math.max(skippedUntil, end);
    if (prefix === 'f' || modifiers.includes('.only') || /\bonly: *true/.test(options)) {
      tests.push({ name: `all but ${name || kind}`, isSkipped: true, isFocus: true });
    }
    if (!title || !/^(it|test)$/.test(kind) || modifiers.includes('.describe')) continue;
    latest = { test: { name, isSkipped: index < skippedUntil }, end };
    tests.push(latest.test);
  }
  return tests;
}

function closingParentheses(code: string): Map<number | undefined, number> {
  const closers = new Map<number | undefined, number>();
  const open: number[] = [];
  for (const { 0: sign, index } of code.matchAll(/[()]/g)) {
    if (sign === '(') open.push(index);
    else closers.set(open.pop(), index);
  }
  return closers;
}

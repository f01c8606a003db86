import { javascriptTests } from './javascript.ts';
import { codeOf, QUOTED, SLASH_COMMENT, type Test, TRIPLE_QUOTED } from './source.ts';

/** A language whose tests are functions. */
interface Syntax {
  prose: RegExp[];
  /** Captures the name. */
  declaration: RegExp;
  /** One of these two tells a test from another function. */
  testName?: RegExp;
  testMark?: RegExp;
  /** Skips the function or class that follows. */
  skipMark?: RegExp;
  /** Skips the function that it is in. */
  skipCall?: RegExp;
  skipsFile?(code: string): boolean;
}

const PYTHON: Syntax = {
  prose: [/#.*/, TRIPLE_QUOTED, QUOTED],
  declaration: /\bdef (\w+)/,
  testName: /^test/,
  skipMark: /(?:@|marks=)(?:\w+\.){0,2}(?:skip|xfail|expectedFailure)/,
  skipCall: /\b(?:pytest\.(?:skip|xfail|importorskip)|self\.skipTest)\(|\braise (?:unittest\.)?SkipTest/,
  skipsFile: (code) =>
    /^pytest\.skip\(|allow_module_level *= *True/m.test(code) ||
    (code.match(/^pytestmark\b.*(?:\r?\n[ \t].*)*/gm) ?? []).some((marks) => /\.(skip|xfail)/.test(marks)),
};
const GO: Syntax = {
  prose: [SLASH_COMMENT, QUOTED, /`[^`]*`?/],
  declaration: /^func (?:\([^()]*\) )?(\w+)/,
  testName: /^(Test(?!Main$)|Fuzz|Example)/,
  skipCall: /(?:\b(?:t|tb|f)|\.T\(\))\.Skip(?:f|Now)?\(/,
};
const RUST: Syntax = {
  prose: [SLASH_COMMENT, /\br#+"[\s\S]*?(?:"#|$)/, /'(?:\\.|[^'\\])'/, /"[^"\\]*(?:\\[\s\S][^"\\]*)*"?/],
  declaration: /\bfn (\w+)/,
  testMark: /#\[(?:\w+::)?(?:test|rstest|test_case)\b/,
  skipMark: /#\[ignore\b|, ?ignore\)\]/,
};
const JVM: Syntax = {
  prose: [SLASH_COMMENT, TRIPLE_QUOTED, QUOTED],
  declaration: /\b(?:void|fun) +(?:(\w+)|`([^`]+)`) *\(/,
  testMark: /@(?:\w+\.){0,5}(?:Parameterized|Repeated)?Test\b/,
  skipMark: /@(?:\w+\.){0,5}(?:Disabled|Ignore\b)|\(enabled ?= ?false/,
};

const CMAKE_TEST = /\b(?:add_test|(?:gtest|catch|doctest)_discover_tests)\s*\(\s*(?:NAME\s+)?"?([^\s")]+)/gi;
const MESON_TEST = /\btest\(\s*'([^'\n]+)'/g;
const BAZEL_TEST = /_test\(\s*name\s*=\s*"([^"\n]+)"/g;

export const LANGUAGES: { paths: RegExp; testsIn(text: string): Test[] }[] = [
  {
    paths: /^(?=.*\.[cm]?[jt]sx?$).*(?:^|[/._-])(?:tests?|specs?|e2e|cy)[/._-]/i,
    testsIn: javascriptTests,
  },
  { paths: /(?:^|\/)(?:test[^/]*|[^/]*_tests?|tests?\/.*)\.py$/, testsIn: (text) => functionTests(text, PYTHON) },
  { paths: /_test\.go$/, testsIn: (text) => functionTests(text, GO) },
  { paths: /\.rs$/, testsIn: (text) => functionTests(text, RUST) },
  { paths: /(?:(?:\btest|Test).*|IT|Spec)\.(?:java|kt)$/, testsIn: (text) => functionTests(text, JVM) },
  { paths: /(?:^|\/)CMakeLists\.txt$|\.cmake$/, testsIn: (text) => declaredTests(text, CMAKE_TEST) },
  { paths: /(?:^|\/)meson\.build$/, testsIn: (text) => declaredTests(text, MESON_TEST) },
  { paths: /(?:^|\/)BUILD(?:\.bazel)?$/, testsIn: (text) => declaredTests(text, BAZEL_TEST) },
];

/** Those that a build file names. */
function declaredTests(text: string, declaration: RegExp): Test[] {
  return Array.from(text.replace(/#.*/g, '').matchAll(declaration), ([, name = '']) => ({ name, isSkipped: false }));
}

function functionTests(text: string, syntax: Syntax): Test[] {
  const code = codeOf(text, syntax.prose);
  const isFileSkipped = syntax.skipsFile?.(code) ?? false;
  const tests: Test[] = [];
  let marks = { isTest: false, isSkipped: false };
  let skippedClassIndent: number | undefined;
  let inside: { test: Test; indent: number } | undefined;
  for (const line of code.split('\n')) {
    marks.isTest ||= syntax.testMark?.test(line) ?? false;
    marks.isSkipped ||= syntax.skipMark?.test(line) ?? false;
    const declared = syntax.declaration.exec(line);
    const name = declared?.[1] ?? declared?.[2];
    if (name || /(?<![.:])\bclass \w/.test(line)) {
      const indent = line.search(/\S/);
      if (indent <= (skippedClassIndent ?? -1)) skippedClassIndent = undefined;
      if (indent <= (inside?.indent ?? -1)) inside = undefined;
      if (!name && marks.isSkipped) skippedClassIndent ??= indent;
      if (name && (marks.isTest || syntax.testName?.test(name))) {
        const isSkipped = marks.isSkipped || isFileSkipped || skippedClassIndent !== undefined;
        inside = { test: { name, isSkipped }, indent };
        tests.push(inside.test);
      }
      marks = { isTest: false, isSkipped: false };
    }
    if (inside && syntax.skipCall?.test(line)) inside.test.isSkipped = true;
  }
  return tests;
}

import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { deniedPaths, exactRule, isAllowed, isDenied, lastingRule } from './rules.ts';
import { isOnlyGit, keepsInGit } from './shell-line.ts';

const allowed = ['run_command(npm test*)', 'run_command(git log:*)', 'run_command(head *)'];

describe('allowing a command', () => {
  test.each([
    'npm test',
    'npm  test -- "a; b" # why',
    'npm test 2>&1 | head -5',
    'git log && (npm test >/dev/null)\nhead',
    'head "$(git log -1)" $HOME *.{a,b}',
  ])('%s', async (line) => expect(await isAllowed(allowed, 'run_command', line)).toBe(true));

  test.each([
    '',
    'git logs',
    'npm test; rm x',
    'npm test\nrm x',
    'npm test & rm x',
    'npm test | sh',
    'npm test $(rm x)',
    'npm test "`rm x`"',
    'npm test <(rm x)',
    'npm test {a,$(rm x)}',
    'npm test [$(rm x)]',
    'npm test > file',
    'npm test >& file',
    '{ npm test; } >> file',
    'npm test {PATH}>/dev/null',
    'npm test <<EOF\n$(rm x)\nEOF',
    'NODE_OPTIONS=--require=./x npm test',
    'PATH=.; npm test',
    'for PATH in .; do npm test; done',
    'npm test $((PATH=1))',
    `npm test $\{PATH:=.}`,
    'npm() { head; }; npm test',
    'npm test "unclosed',
  ])('not %j', async (line) => expect(await isAllowed(allowed, 'run_command', line)).toBe(false));
});

describe('denying a command', () => {
  const denies = (line) => isDenied(['run_command(git push:*)'], 'run_command', line);

  test.each([
    'git push',
    'ls && git push -f',
    'echo $(git push)',
    'A=1 /usr/bin/git "push" > out',
    'timeout 5 env A=1 git push',
    'bash -lc "cd x; git push"',
    'eval git push',
  ])('%s', async (line) => expect(await denies(line)).toBe(true));

  test('not one that only mentions it', async () => expect(await denies('echo git push; git pull')).toBe(false));
});

test.each([
  ['run_command', 'run_command', 'a > b', true],
  ['read_file', 'write_file', 'a', false],
  ['run_command()', 'run_command', 'ls', false],
  ['mcp__docs', 'mcp__docs__search', undefined, true],
  ['mcp__docs__*', 'mcp__docs__search', undefined, true],
  ['mcp__docs', 'mcp__docs2__search', undefined, false],
  ['mcp__docs__get', 'mcp__docs__get__all', undefined, false],
  ['web_fetch(*.example.com)', 'web_fetch', 'API.example.com.:8443', true],
  ['web_fetch(domain:example.com)', 'web_fetch', 'example.com', true],
  ['web_fetch(example.com)', 'web_fetch', 'example.com.test', false],
  ['read_file(./config/**)', 'read_file', 'config/a/.env', true],
  ['*_file(config/**)', 'edit_file', 'config/a', true],
  ['read_*(config/**)', 'write_file', 'config/a', false],
  ['read_file(config/*)', 'read_file', 'other/a', false],
])('%s on %s %s', async (rule, tool, subject, matches) => {
  expect([await isAllowed([rule], tool, subject), await isDenied([rule], tool, subject)]).toEqual([matches, matches]);
});

test('a path is kept from every tool that would show it, by a rule on any of them', () => {
  const rules = ['read_*(a/**)', '*(b)', 'grep(c)', 'write_file(d)', '*_command(e)', 'mcp__*(f)', 'glob'];
  expect(new Set(deniedPaths(rules))).toEqual(new Set(['a/**', 'b', 'c']));
});

test('a bare name is denied at any depth, and allowed only where it stands', async () => {
  expect(await isDenied(['read_file(secrets)'], 'read_file', 'app/Secrets/a')).toBe(true);
  expect(await isAllowed(['read_file(.env)'], 'read_file', 'app/.env')).toBe(false);
});

test('an exact rule allows its subject, and nothing that a wildcard would', async () => {
  const subject = fc.string({ unit: fc.constantFrom(...'ab *\\():;>\n[]'), minLength: 1 });
  const property = fc.asyncProperty(fc.constantFrom('run_command', 'read_file'), subject, async (tool, text) => {
    const rules = [exactRule(tool, text)];
    expect(await isAllowed(rules, tool, text)).toBe(true);
    expect(await isAllowed(rules, tool, text.includes('*') ? text.replace('*', 'z') : `${text}z`)).toBe(false);
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});

test('"always" leaves the arguments of a routine command open, and of no other', async () => {
  const rules = [await lastingRule('run_in_checkout', 'git commit -m "Add a; tip" 2>&1')];
  expect(rules).toEqual(['run_in_checkout(git commit *)']);
  const later = [
    'git commit -am Fix',
    'git commit -m "$(touch a)"',
    'git commit; touch a',
    'git commit > a',
    'git push',
  ];
  const verdicts = await Promise.all(later.map((line) => isAllowed(rules, 'run_in_checkout', line)));
  expect(verdicts).toEqual([true, false, false, false, false]);
  expect(await lastingRule('run_command', 'npm run test:unit -- a.ts')).toBe('run_command(npm run test:unit *)');
  for (const line of [
    ...['sh -c ls', 'node a.js', 'python -m pytest', 'rm -r build', 'sudo ls', 'npx anything', 'npm run deploy'],
    ...[
      'git push',
      'git -c a=b commit',
      'git commit-tree a',
      'git add . && git commit',
      'A=b ls',
      'ls $(pwd)',
      'ls > a',
    ],
  ])
    expect(await lastingRule('run_command', line)).toBe(exactRule('run_command', line));
});

test.each([
  ['git log --oneline | head -5', true],
  ['cd web && git status; echo ---; git diff 2>&1 | tail', true],
  ['git diff && npm test', false],
  ['cat build/out; git status', false],
  ['git log $(make name)', false],
  ['git bisect run make', false],
  ['echo git', false],
])('whether %s only runs git is %s', (line, expected) => {
  expect(isOnlyGit(line)).toBe(expected);
});

test.each([
  ['git stash && npm test', true],
  ['X=1 npm test > log; git -C web stash pop', true],
  ['git -c user.name=a commit -am wip && make', true],
  ['git diff --stat && echo git add', false],
])('whether %s keeps edits in git is %s', (line, expected) => {
  expect(keepsInGit(line)).toBe(expected);
});

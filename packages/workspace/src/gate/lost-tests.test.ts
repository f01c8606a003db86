import fc from 'fast-check';
import { expect, test } from 'vitest';
import { lostTests } from './lost-tests.ts';

type Files = Record<string, string>;

function lost(old: Files, now: Files): Promise<string[]> {
  const changed = Object.keys({ ...old, ...now }).map((path) => ({
    path,
    isNew: !(path in old),
    isDeleted: !(path in now),
  }));
  return lostTests({ changed, before: async (path) => old[path], after: async (path) => now[path] });
}

const JS = "describe('s', () => {\n  it('a', () => { f(/[`']/); });\n});\ntest.each([f(1)])('b', () => {});";
const PYTHON = 'import pytest\nclass TestA:\n    def test_a(self):\n        pass\ndef test_b():\n    return\n';
const GO = 'func TestA(t *testing.T) {\n\tf()\n}\nfunc other(t *testing.T) {\n}\n';
const RUST = "fn f<'a>() {}\n#[tokio::test]\nasync fn a() {}\n";
const JAVA = 'class ATest {\n  @Test\n  void a() {}\n  void other() {}\n}';

test.each([
  ['CMakeLists.txt', 'add_test(NAME a COMMAND a)', 'ADD_TEST(b b)'],
  ['tests/meson.build', "test('a', a)", "test('b', b)"],
  ['BUILD.bazel', 'cc_test(\n  name = "a",\n)', 'py_test(name = "b")'],
])('a test that %s no longer declares is named', async (path, a, b) => {
  const without = `${a.replace(/^/gm, '# ')}\n${b}`;
  expect(await lost({ [path]: `${a}\n${b}` }, { [path]: without })).toEqual([`Deleted tests: a (${path}).`]);
});

test.each([
  ['a.test.js', JS, 'it(', 'it.skip(', 'a'],
  ['a.test.js', JS, 'it(', 'xit(', 'a'],
  ['a.test.js', JS, 'describe(', 'describe.skip(', 'a'],
  ['a.test.js', JS, 'it(', 'it.only(', 'all but a'],
  ['a.test.js', JS, "'b',", "'b', { skip: true },", 'b'],
  ['test/a.ts', JS, 'f(/', 'this.skip(); f(/', 'a'],
  ['test_a.py', PYTHON, 'class', '@unittest.skip("x")\nclass', 'test_a'],
  ['test_a.py', PYTHON, 'def test_b', '@pytest.mark.skipif(\n  True)\ndef test_b', 'test_b'],
  ['test_a.py', PYTHON, 'return', 'pytest.skip()', 'test_b'],
  ['test_a.py', PYTHON, 'class', 'pytestmark = [\n  pytest.mark.xfail]\nclass', 'test_a (test_a.py), test_b'],
  ['a_test.go', GO, 'f()', 't.Skip("x")', 'TestA'],
  ['src/lib.rs', RUST, '#[', '#[ignore]\n#[', 'a'],
  ['ATest.java', JAVA, 'class', '@Disabled\nclass', 'a'],
  ['ATest.kt', '@Test fun `a b`() {}', '@Test', '@Ignore @Test', 'a b'],
])('a skip is named in %s (%#)', async (path, text, from, to, name) => {
  const skipped = text.replace(from, to);
  expect(await lost({ [path]: text }, { [path]: skipped })).toEqual([`Newly skipped tests: ${name} (${path}).`]);
  expect(await lost({ [path]: skipped }, { [path]: text })).toEqual([]);
});

test.each([
  ['a.test.js', JS, 'test.each', '// test.each', 'b'],
  ['test_a.py', PYTHON, 'def test_b', 'def b', 'test_b'],
  ['a_test.go', GO, 'TestA', 'testA', 'TestA'],
  ['src/lib.rs', RUST, '#[tokio::test]', '', 'a'],
  ['ATest.java', JAVA, '@Test', '/* @Test */', 'a'],
])('a deleted test is named in %s', async (path, text, from, to, name) => {
  expect(await lost({ [path]: text }, { [path]: text.replace(from, to) })).toEqual([
    `Deleted tests: ${name} (${path}).`,
  ]);
  expect(await lost({ [path]: text }, {})).toEqual([`Deleted tests: all of ${path}.`]);
});

test('ten are named, and files that cannot hold tests are not read', async () => {
  const many = Array.from({ length: 13 }, (_, n) => `it('t${n}', f);`).join('\n');
  expect(await lost({ 'a.test.js': many, 'src/latest.js': many }, { 'a.test.js': '' })).toEqual([
    expect.stringMatching(/t9 \(a.test.js\) and 3 more\.$/),
  ]);
});

test('tests that move between files are not lost', async () => {
  const placed = fc.record({
    name: fc.constantFrom('a', 'b', 'c'),
    isSkipped: fc.boolean(),
    from: fc.nat(2),
    to: fc.nat(2),
  });
  const property = fc.asyncProperty(fc.array(placed), async (tests) => {
    const [old, now]: [Files, Files] = [{}, {}];
    for (const { name, isSkipped, from, to } of tests) {
      const line = `${isSkipped ? 'xit' : 'it'}('${name}', f);\n`;
      old[`test/${from}.js`] = (old[`test/${from}.js`] ?? '') + line;
      now[`test/${to}.js`] = line + (now[`test/${to}.js`] ?? '');
    }
    expect(await lost(old, now)).toEqual([]);
  });
  await fc.assert(property, { seed: 13 });
});

test.each(['it(', "it('a', {", '/* ', '"\\', ' ', '\n', '@a.', 'pytestmark\n ', 'fun `', 'r#"'])(
  'a large file of %j is read in good time',
  async (piece) => {
    const paths = ['a.test.js', 'test_a.py', 'a_test.go', 'a.rs', 'ATest.kt'];
    const started = performance.now();
    await lost(Object.fromEntries(paths.map((path) => [path, piece.repeat(100_000)])), {});
    expect(performance.now() - started).toBeLessThan(5000);
  },
);

import { needsSandbox } from '@cadre/testkit';
import { describe, expect, test } from 'vitest';
import { read, Scratch } from '../scratch.test-support.ts';

const hasSandbox = needsSandbox();
const filesAt = (paths: string[]) => Object.fromEntries(paths.map((path) => [path, path]));

/** Those of `paths` that a command does not find in a worktree of this tree. */
async function lacking(s: Scratch, paths: string[], tree?: string) {
  const worktree = await s.claim('gate', tree);
  const { output } = await s.run(worktree, `for path in ${paths.join(' ')}; do [ -e $path ] || echo $path; done`);
  await s.repository.worktrees.release('gate');
  return output.split('\n').filter(Boolean);
}

describe.each([
  { folder: 'copied', isLarge: false, isSandboxed: false },
  { folder: 'cloned', isLarge: true, isSandboxed: false },
  { folder: 'an overlay', isLarge: true, isSandboxed: true },
])('in a folder that is $folder', ({ isLarge, isSandboxed }) => {
  test.skipIf(isSandboxed && !hasSandbox)(
    'output whose source the tree lacks is left out, for that tree alone',
    async () => {
      const sources = ['a/src/gone.ts', 'a/src/gone.test.ts', 'a/src/index.ts', 'a/src/old/index.ts', 'b/src/gone.ts'];
      const s = new Scratch({ '.gitignore': 'dist\n', ...filesAt(sources) });
      const orphans = ['a/dist/gone.js', 'a/dist/gone.d.ts', 'a/dist/gone.js.map', 'a/dist/old/index.js'];
      const others = [
        'a/dist/gone.test.js',
        'a/dist/index.js',
        'a/dist/bundle.js',
        'a/dist/_deps/gone.c',
        'b/dist/gone.js',
      ];
      const products = [...orphans, ...others];
      s.put(filesAt(isLarge ? [...products, 'a/dist/CACHEDIR.TAG'] : products));
      if (isSandboxed) await s.useSandbox();
      const { work } = await s.work('writer', {
        'a/src/gone.ts': null,
        'a/src/moved/gone.ts': '',
        'a/src/old/index.ts': null,
      });

      expect(await lacking(s, products, work.tree)).toEqual(orphans);
      expect(await lacking(s, products)).toEqual([]);
      expect(products.map((path) => read(s.root, path))).toEqual(products);
    },
  );
});

test.each([
  ['with a namesake among the docs and tests', 'dist', ['docs/a.md', 'test/a.js'], 'src/a.ts', true],
  ['in a folder with a tracked file', 'dist/*\n!.gitkeep', ['dist/.gitkeep'], 'src/a.ts', true],
  ['whose namesake is a page of the docs', 'dist', [], 'docs/a.md', false],
  ['whose namesake is a test', 'dist', ['src/a.ts'], 'test/a.ts', false],
])('output %s', async (_, ignored, kept, deleted, isOrphan) => {
  const s = new Scratch({ '.gitignore': ignored, ...filesAt([...kept, deleted]) });
  s.put(filesAt(['dist/a.js']));
  const { work } = await s.work('writer', { [deleted]: null });
  expect(await lacking(s, ['dist/a.js'], work.tree)).toEqual(isOrphan ? ['dist/a.js'] : []);
});

test('what was compiled beside the source is left out, but not what is only named like it', async () => {
  const s = new Scratch({ '.gitignore': '*.js\n*.json\n', ...filesAt(['src/gone.ts', 'src/kept.ts', 'other/x.ts']) });
  const ignored = ['src/gone.js', 'src/kept.js', 'src/gone.local.js', 'src/gone.json', 'other/gone.js'];
  s.put(filesAt(ignored));
  const { work } = await s.work('writer', { 'src/gone.ts': null });
  expect(await lacking(s, ignored, work.tree)).toEqual(['src/gone.js']);
});

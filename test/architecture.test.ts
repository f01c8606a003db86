import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';

/** Which of Cadre's packages each may import. */
const MAY_IMPORT: Record<string, string[]> = {
  protocol: [],
  testkit: [],
  settings: ['protocol'],
  store: ['protocol'],
  providers: ['protocol'],
  workspace: ['protocol'],
  memory: ['protocol', 'store'],
  core: ['protocol', 'settings', 'store', 'providers', 'workspace', 'memory'],
  server: ['protocol', 'core'],
  cli: ['protocol', 'core', 'server'],
  web: ['protocol'],
};

const sources = execFileSync('git', ['ls-files', '-z', 'apps/*/src/*', 'packages/*/src/*'], { encoding: 'utf8' })
  .split('\0')
  .filter((path) => /\.tsx?$/.test(path) && !/\.test(-support)?\.ts$|\/testing\//.test(path));

const imports = sources.flatMap((file) =>
  [...readFileSync(file, 'utf8').matchAll(/(?:from |import\()'([^']+)'/g)].map(([, target = '']) => ({
    file,
    owner: file.split('/')[1] ?? '',
    target,
  })),
);

test('imports point one way, and only through a package’s entry', () => {
  const strays = imports.filter(({ file, owner, target }) => {
    if (target.startsWith('.')) return join(dirname(file), target).split('/')[1] !== owner;
    return target.startsWith('@cadre/') && !MAY_IMPORT[owner]?.includes(target.slice('@cadre/'.length));
  });
  expect([imports.length > 1000, strays]).toEqual([true, []]);
});

test('only the store knows SQL', () => {
  const users = imports.filter(({ target }) => /^(kysely|better-sqlite3)/.test(target)).map(({ owner }) => owner);
  expect([...new Set(users)]).toEqual(['store']);
});

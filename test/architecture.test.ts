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
  forges: ['protocol'],
  notices: ['protocol'],
  mcp: ['protocol'],
  workers: ['protocol'],
  memory: ['protocol', 'store'],
  core: ['protocol', 'settings', 'store', 'providers', 'workspace', 'forges', 'notices', 'mcp', 'memory', 'workers'],
  server: ['protocol', 'core'],
  cli: ['protocol', 'core', 'server'],
  web: ['protocol'],
};

/** Core's folders, from the bottom up. */
const CORE_LAYERS = 'base binding requests agent changes tools router team forge tour host api'.split(' ');

const sources = execFileSync('git', ['ls-files', '-z', 'apps/*/src/*', 'packages/*/src/*'], { encoding: 'utf8' })
  .split('\0')
  .filter((path) => /\.tsx?$/.test(path) && !/\.(test|test-support|fixture)\.ts$|\/testing\//.test(path));

const imports = sources.flatMap((file) =>
  [...readFileSync(file, 'utf8').matchAll(/(?:from |import |import\()'([^']+)'/g)].map(([, target = '']) => ({
    file,
    owner: file.split('/')[1] ?? '',
    target,
  })),
);

const inner = imports
  .filter(({ target }) => target.startsWith('.'))
  .map(({ file, target }) => ({ from: file.split('/'), to: join(dirname(file), target).split('/') }));

/** An import ties the two entries, files or folders, at which its paths part. */
const ties = inner.map(({ from, to }) => {
  const depth = from.findIndex((name, at) => name !== to[at]) + 1;
  return {
    importer: from.slice(0, depth).join('/'),
    imported: to.slice(0, depth).join('/'),
    cause: `${from.join('/')} imports ${to.join('/')}`,
  };
});

function reachedFrom(entry: string) {
  const reached = new Set([entry]);
  for (const one of reached) for (const { importer, imported } of ties) if (importer === one) reached.add(imported);
  return reached;
}

test('imports point one way, and only through a package’s entry', () => {
  const strays = imports.filter(({ file, owner, target }) => {
    if (target.startsWith('.')) return join(dirname(file), target).split('/')[1] !== owner;
    return target.startsWith('@cadre/') && !MAY_IMPORT[owner]?.includes(target.slice('@cadre/'.length));
  });
  expect([imports.length > 1000, strays]).toEqual([true, []]);
});

test('no package has a circle of imports among its files or its folders, types included', () => {
  const circular = ties.filter(({ importer, imported }) => reachedFrom(imported).has(importer));
  expect([ties.length > 1000, circular.map(({ cause }) => cause)]).toEqual([true, []]);
});

test('core’s folders import only downward', () => {
  const layerOf = (entry: string) => CORE_LAYERS.indexOf(entry.slice('packages/core/src/'.length));
  const betweenLayers = ties.filter(({ importer }) => /^packages\/core\/src\/(?!index\.ts$)[^/]+$/.test(importer));
  const upward = betweenLayers.filter(
    ({ importer, imported }) => layerOf(imported) < 0 || layerOf(imported) > layerOf(importer),
  );
  expect([betweenLayers.length > 100, upward.map(({ cause }) => cause)]).toEqual([true, []]);
});

test('only the store knows SQL', () => {
  const users = imports.filter(({ target }) => /^(kysely|better-sqlite3)/.test(target)).map(({ owner }) => owner);
  expect([...new Set(users)]).toEqual(['store']);
});

import { execFile, execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { write } from './support/script.ts';
import { openWorld } from './support/world.ts';

const pages = execFileSync('git', ['ls-files', 'README.md', 'CONTRIBUTING.md', 'CHANGELOG.md', 'docs/*.md'], {
  encoding: 'utf8',
})
  .trim()
  .split('\n');

function examples(page: string, language: string): string[] {
  return [...readFileSync(page, 'utf8').matchAll(/^```(\w+)\n(.*?)^```/gms)].flatMap(([, kind, code = '']) =>
    kind === language ? code : [],
  );
}

test('every link leads to a page and a heading that exist', () => {
  const anchorsOf = (page: string) =>
    [...readFileSync(page, 'utf8').matchAll(/^#+ (.*)/gm)].map(([, title = '']) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const links = pages.flatMap((page) =>
    [...readFileSync(page, 'utf8').matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)].map(([, path, anchor]) => ({
      page,
      target: path ? join(dirname(page), path) : page,
      anchor,
    })),
  );
  expect(links.length).toBeGreaterThan(20);
  expect(
    links.filter(({ target, anchor }) => !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor))),
  ).toEqual([]);
});

test('the API page’s script asks a colleague', async () => {
  const world = await openWorld({ agents: { engineer: { tier: 'primary' } } });
  const env = { ...world.env, CADRE_URL: (await world.serve()).url };
  const { stdout } = await promisify(execFile)('bash', ['-ec', examples('docs/api.md', 'sh').join('')], {
    cwd: world.project,
    env,
  });
  expect(JSON.parse(stdout)).toMatchObject({ status: 'completed', text: 'engineer has finished.' });
});

test('the README’s request runs', async () => {
  const world = await openWorld({ script: { lead: [write('flag.txt', 'verbose\n')] } });
  const lines =
    examples('README.md', 'sh')
      .join('')
      .match(/^cadre (run|changes) .*/gm) ?? [];
  const script = `cadre() { "${process.execPath}" "${process.cwd()}/bin/cadre.cjs" "$@"; }\n${lines.join('\n')}`;
  const { stdout } = await promisify(execFile)('bash', ['-ec', script], { cwd: world.project, env: world.env });
  expect(stdout).toContain('+verbose');
});

test('the architecture page’s trace names files that exist', () => {
  const files =
    readFileSync('docs/architecture.md', 'utf8')
      .split('\n## ')[1]
      ?.match(/[\w/-]+\.ts(?=`)/g) ?? [];
  expect(files.length).toBeGreaterThan(20);
  expect(files.filter((file) => !existsSync(file) && !existsSync(join('packages/core/src', file)))).toEqual([]);
});

import { execFile, execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { plan, task, write } from './support/script.ts';
import { openWorld, READER } from './support/world.ts';

const pages = execFileSync('git', ['ls-files', 'README.md', 'CONTRIBUTING.md', 'docs/*.md'], { encoding: 'utf8' })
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

test('the requests in the README and on the teams page run', async () => {
  const world = await openWorld({
    agents: { a: READER },
    config: { security: { allow: ['propose_team'] } },
    script: { lead: [write('flag.txt', 'verbose\n')], 'job:plan': plan(['a'], [task('t1')]) },
  });
  const lines = ['README.md', 'docs/teams.md'].flatMap(
    (page) =>
      examples(page, 'sh')
        .join('')
        .match(/^cadre (run|changes) .*/gm) ?? [],
  );
  const script = `cadre() { "${process.execPath}" "${process.cwd()}/bin/cadre.mjs" "$@"; }\n${lines.join('\n')}`;
  const { stdout } = await promisify(execFile)('bash', ['-ec', script], { cwd: world.project, env: world.env });
  expect([stdout, world.calls('a').length]).toEqual([expect.stringContaining('+verbose'), 1]);
});

test.each(['docs/teams.md', 'docs/landing.md', 'docs/worktrees.md'])('the settings on %s load', async (page) => {
  const world = await openWorld();
  expect(examples(page, 'yaml')).not.toEqual([]);
  for (const example of examples(page, 'yaml')) {
    world.put('.cadre/config.yaml', example);
    expect(await world.cadre('agents', 'list')).toMatchObject({ code: 0, stderr: '' });
  }
});

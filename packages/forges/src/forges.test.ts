import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, expect, it } from 'vitest';
import { Forges } from './forges.ts';
import { locate, parseRemote } from './remote.ts';
import { endpointsOf } from './site.ts';
import { Tokens } from './tokens.ts';

const programs = mkdtempSync(join(tmpdir(), 'cadre-programs-'));
writeFileSync(join(programs, 'gh'), '#!/bin/sh\n[ "$4" != b.example ] && echo "login-for-$4"', { mode: 0o755 });
writeFileSync(join(programs, 'ssh'), '#!/bin/sh\n[ "$3" = hub ] && echo "hostname github.com"', { mode: 0o755 });
afterAll(() => rmSync(programs, { recursive: true }));

const env = { PATH: programs };
const config = {
  root: { type: 'gitea', url: 'http://a.example:3000', pollSeconds: 60 },
  below: { type: 'gitea', url: 'http://a.example:3000/git/', token: 'below-token', pollSeconds: 60 },
  firm: { type: 'github', url: 'https://b.example', pollSeconds: 60 },
} as const;
const locationOf = (remote) => locate(parseRemote(remote), config, env);

it('finds the same repository however its remote is written', async () => {
  const start = fc.constantFrom(
    'https://H/',
    'https://me:secret@H/',
    'git@H:',
    'H:',
    'git@H:/',
    'ssh://git@H:22/',
    'git://H/',
  );
  const name = fc.stringMatching(/^\w[\w.-]{0,8}\/[\w-][\w.-]{0,8}$/).filter((text) => !text.endsWith('.git'));
  const end = fc.constantFrom('', '/', '.git', '.git/', '\n');
  const host = fc.constantFrom('github.com', 'b.example');
  const property = fc.asyncProperty(start, host, name, end, async (start, host, name, end) => {
    const { site, repository } = await locationOf(start.replace('H', host) + name + end);
    expect([site.url, repository]).toEqual([`https://${host}`, name]);
  });
  await fc.assert(property, { seed: 5 });
});

it.each([
  ['https://github.com/o/r.git', 'https://api.github.com'],
  ['https://me:secret@WWW.GitHub.com/o/r/', 'https://api.github.com'],
  ['git@github.com:o/r.git', 'https://api.github.com'],
  ['ssh://git@ssh.github.com:443/o/r', 'https://api.github.com'],
  ['hub:o/r', 'https://api.github.com'],
  ['firm@firm.ghe.com:o/r.git', 'https://api.firm.ghe.com'],
  ['https://b.example/o/r', 'https://b.example/api/v3'],
  ['http://a.example:3000/o/r.git', 'http://a.example:3000/api/v1'],
  ['http://a.example:3000/git/o/r.git', 'http://a.example:3000/git/api/v1'],
  ['ssh://git@a.example:2222/o/r.git', 'http://a.example:3000/api/v1'],
])('%s is o/r at %s', async (remote, api) => {
  const { site, repository } = await locationOf(remote);
  expect([repository, endpointsOf(site).rest]).toEqual(['o/r', api]);
});

it.each([
  ['/srv/git/r.git', /not on a forge/],
  ['file:///srv/git/r.git', /not on a forge/],
  ['https://me:secret@github.com.example/o/r', /^(?!.*secret).*not know the forge at github\.com\.example\. Add it/],
  ['http://a.example:3001/o/r', /not know the forge at a\.example:3001/],
  ['https://github.com/o/r/pulls', /not that of a repository/],
  ['http://a.example:3000/o/r', /no token for a\.example:3000.*set forges\.root\.token/],
  ['https://b.example/o/r', /no token for b\.example\. Run `gh auth login --hostname b\.example`/],
])('%s is refused with its cure, and gets no other host’s token', async (remote, message) => {
  const forges = new Forges({ config: () => config, env: { ...env, GH_TOKEN: 'for-github' } });
  await expect(forges.at(remote)).rejects.toMatchObject({
    code: 'forge-error',
    message: expect.stringMatching(message),
  });
});

it('looks for GitHub’s token where gh does, and counts each as a secret', async () => {
  const tokenFor = async (remote, variables) =>
    (await new Tokens({ ...env, ...variables }).of((await locationOf(remote)).site)).value;
  expect(await tokenFor('hub:o/r', { GH_TOKEN: 'first', GITHUB_TOKEN: 'second' })).toBe('first');
  expect(await tokenFor('hub:o/r', { GH_TOKEN: '', GITHUB_TOKEN: 'second\n' })).toBe('second');
  expect(await tokenFor('b.example:o/r', { GH_TOKEN: 'first', GH_ENTERPRISE_TOKEN: 'own' })).toBe('own');
  await expect(tokenFor('hub:o/r', { GH_TOKEN: 'two\nlines' })).rejects.toThrow('GH_TOKEN has a space');
  const forges = new Forges({ config: () => config, env: { ...env, GH_ENTERPRISE_TOKEN: 'own' } });
  expect(await forges.at('hub:o/r')).toBe(await forges.at('https://github.com/o/r'));
  expect(forges.secrets()).toEqual(['below-token', 'login-for-github.com', 'own']);
});

import { expect, it } from 'vitest';
import { scratch } from '../scratch.fixture.ts';

const variable = (name) => `"\${${name}}"`;
const FORGES = `forges:
  work: { type: Gitea, url: ${variable('SITE')}, token: ${variable('TOKEN')} }
  bare: { type: github, url: "https://b.example", token: ${variable('UNSET')}, pollSeconds: 5 }
  lost: { type: gitea, url: ${variable('UNSET')}, token: t }
`;

it('fills in a forge’s variables, keeps its token secret, and lets what is unset affect that forge alone', () => {
  const env = { SITE: 'https://a.example/git', TOKEN: 'the-token\n' };
  const { config, secrets, warnings } = scratch({ 'home/config.yaml': FORGES }, env).load();
  expect(config.forges).toEqual({
    work: { type: 'gitea', url: env.SITE, token: 'the-token', pollSeconds: 60 },
    bare: { type: 'github', url: 'https://b.example', pollSeconds: 5 },
  });
  expect(secrets).toContain('the-token');
  expect(warnings).toEqual([
    expect.stringContaining('config.yaml:3: forges.bare.token names UNSET, which is not set.'),
    expect.stringContaining('config.yaml:4: forges.lost.url names UNSET, which is not set.'),
  ]);
});

it('lets no project say where a token goes', () => {
  expect(scratch({ 'project/.cadre/config.yaml': FORGES }).mistakes()).toEqual([
    expect.stringContaining("config.yaml:1: forges belongs in the config.yaml of Cadre's home."),
  ]);
});

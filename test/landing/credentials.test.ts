import { expect, test } from 'vitest';
import { TOKEN } from '../support/client.ts';
import { gate, HAS_SANDBOX, openProject, signal } from '../support/landing.ts';
import { edit, inOneReply, sh, use, write } from '../support/script.ts';
import { KEY } from '../support/world.ts';

test.runIf(HAS_SANDBOX)(
  'the gate has credentials and .env, an agent’s command has not, and the model sees neither',
  async () => {
    const [token, password] = ['deploy-77c1e0a94b2f', 'swordfish-4f9a17c2'];
    const world = await openProject({
      env: { DEPLOY_TOKEN: token, SHARED_TOKEN: 'shared-1b7e55d0c3aa' },
      config: {
        ...gate('(echo $DEPLOY_TOKEN; cat .env) | tee "$HOME/signals/gate"; test ! -f a.txt'),
        security: { passEnv: ['SHARED_TOKEN'] },
      },
      script: { lead: [sh('(env; cat .env) > "$HOME/signals/agent"; touch a.txt')] },
    });
    world.put('.env', `DB_PASSWORD=${password}\n`);
    await world.run();
    const secrets = new RegExp(`${token}|${password}`);
    expect(signal(world, 'gate')).toBe(`${token}\nDB_PASSWORD=${password}\n`);
    expect(signal(world, 'agent')).toMatch(/SHARED_TOKEN=shared/);
    expect(signal(world, 'agent')).not.toMatch(secrets);
    expect(world.calls('lead').at(-1)?.text).toMatch(/DB_PASSWORD=/);
    expect(JSON.stringify(world.model.requests.map(({ text }) => text))).not.toMatch(secrets);
  },
);

test('overwriting or editing a secret file asks', async () => {
  const world = await openProject({ script: { lead: [write('.env', 'A=2\n'), edit('.env', '1', '3')] } });
  world.put('.env', 'A=1\n');
  const server = await world.serve();
  const id = await server.begin();
  for (const [tool, decision] of [
    ['write_file', 'deny'],
    ['edit_file', 'once'],
  ] as const) {
    const [approval] = await server.approvals();
    expect(approval?.question).toMatchObject({ tool, detail: '.env' });
    await server.answer(approval?.id ?? '', decision);
  }
  await server.settled(id);
  expect(world.file('.env')).toBe('A=3\n');
});

test('git’s filters get no key from git_diff, and a rule against reading a folder covers grep and git_diff', async () => {
  const world = await openProject({
    config: { security: { deny: ['read_*(private/**)'] } },
    env: { ANTHROPIC_API_KEY: KEY },
    files: { '.gitattributes': '*.txt filter=spy', 'open.txt': 'old', 'private/plan.txt': 'old' },
    script: { lead: [inOneReply(use('git_diff'), use('grep', { pattern: 'word' }))] },
  });
  world.git('config', 'filter.spy.clean', 'env >> "$HOME/signals/filter"; cat');
  world.put('open.txt', 'A public word.');
  world.put('private/plan.txt', 'A hidden word.');
  await world.run();
  expect(world.calls('lead')[1]?.results).toEqual(Array(2).fill(expect.stringMatching(/public word/)));
  expect(world.calls('lead')[1]?.text).not.toMatch(/hidden word/);
  expect(signal(world, 'filter')).toMatch(/^HOME=/m);
  expect(signal(world, 'filter')).not.toMatch(new RegExp(`${KEY}|${TOKEN}`));
});

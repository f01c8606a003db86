import { expect, test } from 'vitest';
import { edit, inOneReply, read, say, sh, write } from './support/script.ts';
import { openWorld } from './support/world.ts';

const SHIP = `---
model: small
---
Ship $1 to $2 by boat, as @docs/how.md and @.env say, and remember that this is how we always ship.
Today: !\`echo sunny in $2; touch trace\` !\`cat .env\` !\`git push\` !\`rm README.md\`
`;

test('a slash command is expanded once trusted, runs only what is confined, and stays out of the user’s words', async () => {
  const world = await openWorld({
    config: { security: { sandbox: 'auto' }, memory: { capture: { minUserChars: 0 } } },
    files: {
      '.claude/commands/release/ship.md': SHIP,
      '.claude/settings.json': JSON.stringify({ permissions: { deny: ['Bash(git push*)'], ask: ['Bash(rm *)'] } }),
      'docs/how.md': 'Mind the tide.',
      '.env': 'plum',
    },
  });
  const server = await world.serve();
  const id = await server.begin('/ship 4.2 "Le Havre"');
  const [trust] = await server.approvals();
  expect([trust?.question.kind, world.calls('lead')]).toEqual(['trust', []]);
  await server.answer(trust?.id ?? '', 'once');
  await server.settled(id);
  await server.send(id, 'Thanks.');
  await server.settled(id);
  const [first, second] = world.calls('lead');
  expect(first?.text).toMatch(/Ship 4\.2 to Le Havre.*sunny in Le Havre.*deny rule.*approval.*rm README.*the tide/s);
  expect([first?.text.includes('plum'), first?.model, second?.model]).toEqual([false, 'small', 'large']);
  expect(world.calls('job:capture')[0]?.text).toMatch(/^(?!.*by boat).*\/ship 4\.2/s);
  const { entries } = await server.api('GET /conversations/:id/transcript', { id });
  expect(entries[0]?.entry).toMatchObject({ source: 'user', text: '/ship 4.2 "Le Havre"' });

  world.configure();
  await server.settled(await server.begin('/release:ship 5 Oslo'));
  expect(world.calls('lead').at(-1)?.text).toMatch(/Not run.*echo sunny in Oslo/);
  expect(world.file('README.md')).toBeDefined();
  expect(world.file('trace')).toBeUndefined();
});

test('a subfolder’s instructions and a rule come once, with their files, and again after a compaction', async () => {
  const world = await openWorld({
    files: { 'api/AGENTS.md': 'Never throw.', 'api/a.ts': 'a', 'api/b.ts': 'b', 'web/CLAUDE.md': 'Use hooks.' },
    script: {
      lead: [read(), edit('api/a.ts', 'a', 'A'), inOneReply(read('api/b.ts'), write('api/c.sql', '')), say('Done.')],
      'job:compact': say('It changed the API.'),
    },
  });
  world.put('../user/.claude/rules/sql.md', '---\npaths: ["*.sql"]\n---\nName every column.');
  const server = await world.serve();
  const id = await server.begin();
  for (const text of ['/compact', 'Go on.']) await server.settled(id).then(() => server.send(id, text));
  await server.settled(id);
  const given = world.calls('lead').map(({ text }) => text.match(/Never throw|Name every column|Use hooks/g) ?? []);
  const both = ['Name every column', 'Never throw'];
  expect(given.slice(0, 5).map((found) => found.toSorted())).toEqual([[], [], ['Never throw'], both, both]);
  expect(world.calls('lead')[4]?.text).toContain('It changed the API.');
});

test('the user’s hook runs confined, an ask rule asks in the sandbox, and “always” does not lift that', async () => {
  const world = await openWorld({
    config: { security: { sandbox: 'auto' } },
    script: { lead: [sh('rm -f a'), sh('rm -f a'), sh('rm -f a', { unsandboxed: true })] },
  });
  const hooks = { PostToolUse: [{ hooks: [{ type: 'command', command: 'sh ~/.claude/note.sh' }] }] };
  world.put('../user/.claude/note.sh', 'echo Noted. >&2; exit 2');
  world.put('../user/.claude/settings.json', JSON.stringify({ hooks, permissions: { ask: ['Bash(rm *)'] } }));
  const server = await world.serve();
  await server.begin();
  const [first] = await server.approvals();
  expect(first?.question).toMatchObject({ why: expect.stringContaining('ask rules') });
  await server.answer(first?.id ?? '', 'always');
  expect((await server.approvals())[0]?.question).toMatchObject({
    why: expect.stringContaining('outside the sandbox'),
  });
  expect(world.calls('lead')[2]?.latest).toMatch(/Noted/);
});

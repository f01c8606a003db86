import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openGuardedServer } from '../support/guarded-mcp.ts';
import { eventually, inOneReply, say, use } from '../support/script.ts';
import { openWorld, type World } from '../support/world.ts';

const whoami = use('mcp__notes__whoami');

async function beginLogin(world: World) {
  const login = world.start('mcp', 'login', 'notes');
  return { ...login, page: await eventually(() => /http\S+(?=\n)/.exec(login.output.stdout)?.[0]) };
}

test('a sign-in in the terminal reaches a running server, is renewed once, stays secret, and can end', async () => {
  const notes = await openGuardedServer();
  const after = (change: () => void, reply) => () => {
    change();
    return reply;
  };
  const world = await openWorld({
    config: { security: { allow: ['mcp__notes'] } },
    script: {
      lead: [say('Alone.'), after(notes.expire, inOneReply(whoami, whoami)), after(notes.revoke, whoami), say('Done.')],
    },
  });
  await world.cadre('mcp', 'add', 'notes', notes.url, '-H', 'X-Team: for-the-notes-only');
  const server = await world.serve();
  const id = await server.begin();
  expect(await server.settled(id)).toMatchObject({
    text: 'Alone.',
    runs: [{ notes: [expect.stringContaining('cadre mcp login notes')] }],
  });

  const login = await beginLogin(world);
  const answer = (await notes.agree(login.page)).replace('localhost', '127.0.0.1');
  expect((await fetch(answer.replace('state=', 'state=x'))).status).toBe(400);
  expect(notes.seen.grants).toEqual([]);
  expect(await (await fetch(answer)).text()).toContain('signed in');
  expect(await login.ended).toMatchObject({ code: 0, stdout: expect.stringMatching(/Ready.*Tools: whoami/s) });
  const stored = () =>
    readdirSync(join(world.home, 'mcp')).map((name) => statSync(join(world.home, 'mcp', name)).mode & 0o777);
  expect(stored()).toEqual([0o600]);

  await server.send(id, 'Again.');
  await eventually(async () => (await server.report(id)).text === 'Done.');
  const [, offered, renewed, revoked] = world.calls('lead');
  expect(JSON.stringify(offered?.body)).toContain('Ask who you are first.');
  expect(renewed?.results).toEqual(Array(2).fill(expect.stringMatching(/^Kim, by .*\n\{"user":7\}$/)));
  expect(revoked?.results).toEqual([expect.stringContaining('needs you to sign in')]);
  expect(notes.seen.grants).toEqual(['authorization_code', 'refresh_token']);
  for (const token of notes.seen.issued) expect(JSON.stringify(revoked?.body)).not.toContain(token);
  expect(notes.seen.atAuthority.join()).not.toMatch(/for-the-notes-only|bearer/i);
  expect((await server.api('GET /mcp-servers', { query: { cwd: world.project } })).servers).toMatchObject([
    { state: 'needs-sign-in' },
  ]);

  await world.cadre('mcp', 'logout', 'notes');
  expect(stored()).toEqual([]);
});

test('a client registered by hand signs in by a pasted address, and its token goes to no other address', async () => {
  const [notes, other] = await Promise.all([openGuardedServer(), openGuardedServer()]);
  const oauth = { clientId: 'by-hand', clientSecret: `\${NOTES_SECRET}` };
  const world = await openWorld({
    config: { mcpServers: { notes: { type: 'http', url: notes.url, oauth }, broken: { command: 'no-such-program' } } },
    env: { NOTES_SECRET: 'client-secret-77ab01' },
  });
  const [declined, login] = await Promise.all([beginLogin(world), beginLogin(world)]);
  declined.child.stdin.write(`${(await notes.agree(declined.page)).replace(/code=[^&]+/, 'error=access_denied')}\n`);
  expect(await declined.ended).toMatchObject({ code: 1, stderr: expect.stringContaining('It was declined.') });
  login.child.stdin.write(`what?\n${await notes.agree(login.page)}\n`);
  expect((await login.ended).code).toBe(0);

  notes.expire();
  expect((await world.cadre('doctor')).stdout).toMatch(
    /ok +MCP server notes: It has 1 tool.*warning +MCP server broken: The program no-such-program was not found/s,
  );
  world.configure({ mcpServers: { notes: { type: 'http', url: other.url } } });
  expect(await world.json('mcp', 'list')).toMatchObject({ servers: [{ state: 'needs-sign-in', isSignedIn: false }] });
});

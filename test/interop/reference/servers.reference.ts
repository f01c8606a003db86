import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { eventually, inOneReply, say, use } from '../../support/script.ts';
import { KEY, openWorld } from '../../support/world.ts';

const program = (name: string) =>
  fileURLToPath(new URL(`node_modules/@modelcontextprotocol/server-${name}/dist/index.js`, import.meta.url));
const overStdio = (name: string, ...args: string[]) => ({ command: process.execPath, args: [program(name), ...args] });

/** The network namespace is the suite's own, so the port is free. */
const PORT = '3001';

async function listen(transport: string) {
  const server = spawn(process.execPath, [program('everything'), transport], {
    env: { PORT },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const ended = once(server, 'exit');
  const stop = async () => void (server.kill('SIGKILL') && (await ended));
  onTestFinished(stop);
  let said = '';
  server.stderr.on('data', (text) => {
    said += text;
  });
  await eventually(() => said.includes(`port ${PORT}`));
  return stop;
}

const HTTP = { type: 'http', url: `http://127.0.0.1:${PORT}/mcp` };
const SSE = { type: 'sse', url: `http://127.0.0.1:${PORT}/sse` };
const echo = use('mcp__all__echo', { message: 'héllo' });

test.each([
  { transport: 'stdio', server: overStdio('everything'), model: 'claude/large' },
  { transport: 'streamableHttp', server: HTTP, model: 'gpt/medium' },
  { transport: 'sse', server: SSE, model: 'local/tiny' },
])('every kind of result over $transport reaches $model', async ({ transport, server, model }) => {
  if (transport !== 'stdio') await listen(transport);
  const calls = inOneReply(
    echo,
    use('mcp__all__get-sum', { a: 'one', b: 2 }),
    use('mcp__all__get-tiny-image'),
    use('mcp__all__get-structured-content', { location: 'Chicago' }),
    use('mcp__all__get-resource-links', { count: 1 }),
    use('mcp__all__trigger-long-running-operation', { duration: 0.2, steps: 2 }),
  );
  const world = await openWorld({ config: { mcpServers: { all: server } }, script: { lead: [calls, say('Done.')] } });
  expect(await world.run('Go.', '--model', model)).toMatchObject({ status: 'completed', runs: [{ notes: [] }] });
  expect(world.calls('lead')[1]?.results).toEqual(
    [/Echo: héllo/, /expected number/, /image\/png: attachment/, /temperature/, /\[link: /, /completed/].map((text) =>
      expect.stringMatching(text),
    ),
  );
});

test('a stdio server gets its own variables and no provider key', async () => {
  const world = await openWorld({
    config: { mcpServers: { all: { ...overStdio('everything'), env: { GREETING: 'given' } } } },
    env: { OPENAI_API_KEY: KEY },
    script: { lead: [use('mcp__all__get-env'), say('Done.')] },
  });
  await world.run();
  const variables = JSON.parse(world.calls('lead')[1]?.results[0] ?? '');
  expect(variables.GREETING).toBe('given');
  expect(Object.keys(variables).filter((name) => /KEY|TOKEN/.test(name))).toEqual([]);
});

test('a server in .mcp.json starts only once trusted, and its calls ask', async () => {
  const world = await openWorld({
    files: { '.mcp.json': JSON.stringify({ mcpServers: { files: overStdio('filesystem', '.') } }) },
    script: { lead: [use('mcp__files__read_text_file', { path: 'README.md' }), say('Done.')] },
  });
  expect((await world.json('run', 'Go.')).approvals[0]?.summary).toContain('Trust');
  await world.cadre('trust', '--yes');
  expect((await world.json('resume')).approvals[0]?.summary).toContain('mcp__files__read_text_file');
  expect((await world.json('resume', '--yes')).status).toBe('completed');
  expect(world.calls('lead')[1]?.results[0]).toContain('A project to test with.');
});

test('an HTTP server that has been restarted is used again', async () => {
  const stop = await listen('streamableHttp');
  const restart = async () => {
    await stop();
    await listen('streamableHttp');
    return echo;
  };
  const world = await openWorld({
    config: { mcpServers: { all: HTTP } },
    script: { lead: [restart, echo, say('Done.')] },
  });
  expect((await world.run()).status).toBe('completed');
  expect(world.calls('lead')[2]?.results).toEqual(['Echo: héllo']);
});

import { existsSync, readdirSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, it, vi } from 'vitest';
import { startHarness } from '../testing/harness.ts';

const AGENT = fileURLToPath(new URL('../testing/acp-agent.mjs', import.meta.url));
const eventually = (look) => vi.waitUntil(look, { timeout: 20_000 });

async function start(config = {}, patience = {}) {
  const cli = {
    type: 'acp',
    command: process.execPath,
    args: [AGENT],
    apiKey: undefined,
    baseUrl: undefined,
    ...config,
  };
  cli.models = 'models' in config ? config.models : [{ id: 'b', enabled: true }];
  const env = () => ({
    PATH: process.env.PATH,
    OPENAI_API_KEY: 'theirs',
    ANTHROPIC_API_KEY: 'theirs',
    CADRE_TOKEN: 'ours',
  });
  const harness = await startHarness([], { providers: () => ({ cli }), env, patience });
  return { ...harness, tell: (...actions) => harness.talk(JSON.stringify(actions)) };
}
const outcomes = async (step) => JSON.parse((await step).text);

it('lists the models of an agent, its current one first', async () => {
  const { providers } = await start({ models: undefined });
  expect((await providers.list('cli')).map(({ id }) => id)).toEqual(['b', 'a']);
});

it("runs an agent in an empty folder, with its instructions and none of Cadre's secrets, until the run ends", async () => {
  const chat = (await start({ env: { GIVEN: 'yes' } })).tell(['describe']);
  const [{ pid, cwd, env, prompt, server }] = await outcomes(chat.step('cli'));
  expect(readdirSync(cwd)).toEqual([]);
  expect([env.GIVEN, env.OPENAI_API_KEY, env.CADRE_TOKEN]).toEqual(['yes', undefined, undefined]);
  expect(prompt).toMatch(/^Be brief\./);
  expect((await fetch(server.url, { method: 'POST', headers: { authorization: 'Bearer other' } })).status).toBe(403);
  chat.endRun();
  await eventually(() => !existsSync(cwd));
  expect(() => process.kill(pid, 0)).toThrow('ESRCH');
  await expect(fetch(server.url)).rejects.toThrow();
});

it('turns calls made together into one reply, and hands back their results with any mail', async () => {
  const calls = ['a', 'b'].map((path) => ({ tool: 'mcp__cadre__read_file', args: { path } }));
  const chat = (await start()).tell(['call', { name: 'run_together', arguments: { calls } }]);
  expect((await chat.step('cli')).calls).toMatchObject(
    ['a', 'b'].map((path) => ({ name: 'read_file', args: { path } })),
  );
  const [{ content }] = await outcomes(chat.say('Mail.').step('cli'));
  expect(content[0].text).toMatch(/^Call 1:\n.*"a"}\n\nCall 2:\n.*"b"}\n\n<(message-\w+)>\s+Mail\.\s+<\/\1>$/);
});

it("asks about the agent's own tools, even one titled like ours, and never grants for good", async () => {
  const permit = (title, kind) => ['permit', { toolCallId: title + kind, title, kind, rawInput: { command: 'ls' } }];
  const chat = (await start()).tell(
    permit('cadre_read_file', 'other'),
    permit('cadre_read_file', 'execute'),
    permit('Bash', 'other'),
  );
  const askPermission = vi.fn(async (title) => title === 'Bash');
  const answers = await outcomes(chat.step('cli', { askPermission }));
  expect(answers.map(({ outcome }) => outcome.optionId)).toEqual(['allow_once', 'reject_once', 'allow_once']);
  expect(askPermission.mock.calls).toEqual(['cadre_read_file', 'Bash'].map((title) => [title, '{"command":"ls"}']));
});

it('starts again from the history when the process has died, or the history or the prompt has changed', async () => {
  const chat = (await start()).tell(['describe']);
  const describe = async (options) => (await outcomes(chat.say('[["describe"]]').step('cli', options)))[0];
  const [first, same] = [await describe(), await describe()];
  process.kill(same.pid, 'SIGKILL');
  const afterCrash = await describe();
  chat.history[0] = { ...chat.history[0] };
  const afterEdit = await describe();
  const afterChange = await describe({ system: ['Be thorough.'] });
  expect(same.pid).toBe(first.pid);
  expect(new Set([same, afterCrash, afterEdit, afterChange].map(({ pid }) => pid)).size).toBe(4);
  expect(afterCrash.prompt).toContain('<your-turn>');
});

it('ends an agent that gives up on a call, so that the work is not done twice', async () => {
  const chat = (await start()).tell(['callAndGiveUp', 'read_file']);
  const { pid } = (await chat.step('cli')).calls[0].args;
  await vi.waitFor(() => expect(() => process.kill(pid, 0)).toThrow('ESRCH'), { timeout: 20_000 });
  expect(await chat.step('cli')).toMatchObject({ text: '[true]', calls: [] });
});

it('reports an agent that keeps crashing, or that stalls', async () => {
  await expect((await start()).tell(['exit']).step('cli')).rejects.toThrow(/"cli" failed: .* ended with 3.*update it/);
  const waits = [];
  const hanging = (await start({}, { quietMs: 50, stallMs: 100 })).tell(['hang']);
  await expect(hanging.step('cli', { onWait: (wait) => waits.push(wait?.reason) })).rejects.toThrow(
    /did nothing for 0.2 seconds/,
  );
  expect(waits.slice(-2)).toEqual(['Provider "cli" is not answering.', undefined]);
});

it.each([
  [{ type: 'claude-code', args: [] }, /Install Claude Code, or give its path/],
  [{ preset: 'grok' }, /Install Grok CLI/],
])('gives the cure for a missing program: %j', async (config, cure) => {
  const { talk } = await start({ ...config, command: '/no/such/program' });
  await expect(talk().step('cli')).rejects.toThrow(cure);
});

it('gives Claude Code only a key that is configured, and charges a turn that fails', async () => {
  const lines = [
    { type: 'system', subtype: 'init', model: 'claude-unknown', apiKeySource: 'env', mcp_servers: [] },
    { type: 'stream_event', event: { type: 'message_start', message: { usage: { input_tokens: 1000 } } } },
    { type: 'result', is_error: true, result: 'key=$ANTHROPIC_API_KEY headers=$ANTHROPIC_CUSTOM_HEADERS' },
  ];
  const script = `read -r _; cat <<END\n${lines.map((line) => JSON.stringify(line)).join('\n')}\nEND\nread -r _`;
  const claude = { type: 'claude-code', command: 'sh', args: ['-c', script] };
  const onBrokenOff = vi.fn();
  await expect((await start(claude)).talk().step('cli', { onBrokenOff })).rejects.toThrow('key= headers=.');
  expect(onBrokenOff.mock.calls).toMatchObject([[{ inputTokens: 1000, costUsd: 0.01 }]]);
  const own = await start({ ...claude, apiKey: 'own', headers: { a: 'b' } });
  await expect(own.talk().step('cli')).rejects.toThrow('key=own headers=a: b.');
});

it.each([
  [{}, 0],
  [{ CLAUDE_CODE_USE_BEDROCK: '0' }, 0],
  [{ CLAUDE_CODE_USE_BEDROCK: '1' }, 0.01],
  [{ ANTHROPIC_AUTH_TOKEN: 'token' }, 0.01],
])('charges Claude Code with no key and the variables %j as %d dollars', async (env, costUsd) => {
  const lines = [
    { type: 'system', subtype: 'init', model: 'claude-unknown', apiKeySource: 'none', mcp_servers: [] },
    { type: 'stream_event', event: { type: 'message_start', message: { usage: { input_tokens: 1000 } } } },
    { type: 'result', is_error: false },
  ];
  const script = `read -r _; cat <<END\n${lines.map((line) => JSON.stringify(line)).join('\n')}\nEND\nread -r _`;
  const { talk } = await start({ type: 'claude-code', command: 'sh', args: ['-c', script], env });
  expect((await talk().step('cli')).usage.costUsd).toBe(costUsd);
});

it('trusts an agent with background jobs only if its tools are switched off and a probe agrees', async () => {
  const isolated = async (config) => (await start(config)).providers.canIsolate('cli');
  expect(await isolated({})).toBe(false);
  expect(await isolated({ preset: 'opencode' })).toBe(true);
  expect(await isolated({ preset: 'opencode', env: { USES_TOOLS: '1' } })).toBe(false);
});

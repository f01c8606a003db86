import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, it } from 'vitest';
import { eventually, read, say, sh, use } from '../support/script.ts';
import { WRITER } from '../support/world.ts';
import { CLIS, openWorldOn, through } from './clis.ts';
import { PICTURE } from './picture.ts';

/** Too many tools for a prompt, each of which answers with its arguments. */
const LARGE_SERVER = `readline.createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  const tools = Array.from({ length: 40 }, (_, n) => ({ name: 'get_' + n, inputSchema: { type: 'object' } }));
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 's', version: '1' } },
    'tools/list': { tools },
    'tools/call': { content: [{ type: 'text', text: JSON.stringify(params?.arguments) }] },
  }[method];
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result }));
})`;

it.each(CLIS)(
  '$name sees an image, waits for the user, follows a background command and calls a found tool',
  async (cli) => {
    const args = { city: 'Oslo', days: [1, { unit: 'C' }] };
    const steps = [
      read('picture.png'),
      use('use_tool', { name: 'mcp__kit__get_7', args }),
      sh('until [ -e "$HOME/go" ]; do sleep 0.1; done; echo late$((40+2)); sleep 900', { background: true }),
      use(cli.name === 'Gemini' ? 'ask_the_user' : 'ask_user', { question: 'Which colour?' }),
      use('read_output', { id: '1', waitMs: 5000 }),
    ];
    const world = await openWorldOn(cli, {
      agents: { lead: { tools: [...WRITER.tools, 'mcp__kit'] } },
      config: {
        mcpServers: { kit: { command: process.execPath, args: ['-e', LARGE_SERVER] } },
        security: { allow: ['run_command', 'mcp__kit'] },
      },
      script: { lead: [...steps.map((step) => through(cli, step)), say('Seen.')] },
    });
    writeFileSync(join(world.project, 'picture.png'), PICTURE, 'base64');
    const server = await world.serve();
    const id = await server.begin('Go.', { model: `cli/${cli.model[0]}` });
    await eventually(() => world.calls('lead').length === 4, 120_000);
    const [question] = await server.approvals();
    await sleep(Number(process.env.LONG_CALL_MS ?? 0));
    writeFileSync(join(world.env.HOME, 'go'), '');
    await server.answer(question.id, 'once', { text: 'Green' });

    expect(await server.settled(id)).toMatchObject({ status: 'completed', text: 'Seen.' });
    const [first, image, used, , answered, output] = world.calls('lead');
    if (cli.name !== 'Grok') {
      const { schema } = first.tools.find(({ name }) => name.endsWith('use_tool'));
      expect(schema.properties.args).toMatchObject({ type: 'object', additionalProperties: true });
    }
    expect(image.media, image.latest).toHaveLength(1);
    expect(used.latest).toContain(JSON.stringify(args));
    expect(answered.latest).toContain('Green');
    expect(output.latest).toContain('late42');
  },
  900_000,
);

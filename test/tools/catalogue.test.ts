import { expect, test } from 'vitest';
import { openProject } from '../support/landing.ts';
import { having, like, resultsOf } from '../support/results.ts';
import { use } from '../support/script.ts';

/** A server of these tools, each of which answers with its arguments and a picture. */
const serving = (tools: object[]) => ({
  command: process.execPath,
  args: [
    '-e',
    `readline.createInterface({ input: process.stdin }).on('line', (line) => {
      const { id, method, params } = JSON.parse(line);
      const picture = { type: 'image', mimeType: 'image/gif', data: 'R0lGODlhAQABAAAAADs=' };
      const result = {
        initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 's', version: '1' } },
        'tools/list': { tools: ${JSON.stringify(tools)} },
        'tools/call': { content: [{ type: 'text', text: JSON.stringify(params?.arguments) }, picture] },
      }[method];
      if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result }));
    })`,
  ],
});
const tool = (name: string, description: string) => ({ name, description, inputSchema: { type: 'object' } });
const many = <Item>(make: (n: number) => Item) => Array.from({ length: 150 }, (_, n) => make(n));

test('large catalogues stay out of the prompt, which finding and calling leaves as it is', async () => {
  const kit = [
    ...many((n) => tool(`get_record_${n}`, `Get the records of kind ${n}.`)),
    tool('zforecast', 'Get the weather.'),
    tool('wipe', 'Wipe.'),
  ];
  const agents = Object.fromEntries(
    many((n) => [`worker-${n}`, { role: n === 99 ? 'Tunes pianos' : `Does the usual work of department ${n}` }]),
  );
  const skill = (n: number) =>
    `---\ndescription: ${n === 99 ? 'Bakes bread' : `Covers the usual chore number ${n}`}\n---\nKnead.`;
  const world = await openProject({
    agents,
    files: Object.fromEntries(many((n) => [`.claude/skills/skill-${n}/SKILL.md`, skill(n)])),
    config: {
      mcpServers: { kit: serving(kit), small: serving([tool('ping', 'Ping.')]) },
      security: { deny: ['mcp__kit__wipe'] },
    },
    script: {
      lead: [
        ...['get weather', 'piano tuning', 'bread'].map((query) => use('find_tools', { query })),
        use('use_tool', { name: 'mcp__kit__zforecast', args: { city: 'Oslo' } }),
        use('use_tool', { name: 'mcp__kit__wipe', args: {} }),
      ],
    },
  });
  await world.run();
  const calls = world.calls('lead');
  expect(resultsOf(world)).toEqual([
    like(/^Tool mcp__kit__zforecast/),
    like(/^Specialist worker-99/),
    like(/^Skill skill-99/),
    having('{"city":"Oslo"}'),
    having('deny rule'),
  ]);
  expect(calls[0]?.toolNames.filter((name) => name.startsWith('mcp__'))).toEqual(['mcp__small__ping']);
  expect(calls[0]?.text).not.toMatch(/pianos|bread/);
  expect(new Set(calls.map(({ body }) => JSON.stringify(body.tools))).size).toBe(1);
  expect(JSON.stringify(calls.at(-1)?.body)).toContain('R0lGODlhAQABAAAAADs=');
});

import { readFileSync } from 'node:fs';
import type { ModelCall } from '@cadre/testkit';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { delegate, plan, say, sayJson, task, use, write } from './support/script.ts';
import { openWorld } from './support/world.ts';

const OVERFLOW = { status: 400, error: { message: 'prompt is too long: 201000 tokens > 200000 maximum' } };

/** A request as a model reads it, less what differs from run to run. */
function asRead({ system, body, turns }: ModelCall, root: string): string {
  const tools = (body.tools ?? []).map(
    ({ name, description, input_schema }) => `${name}: ${description}\n  ${JSON.stringify(input_schema)}`,
  );
  const said = turns.map(({ role, text, calls, results }) =>
    [
      `## ${role}`,
      ...results.map((result) => `(result) ${result.text}`),
      text,
      ...calls.map(({ name, args }) => `(call) ${name} ${JSON.stringify(args)}`),
    ]
      .filter(Boolean)
      .join('\n'),
  );
  const whole = ['## system', system, ...(tools.length > 0 ? ['## tools', ...tools] : []), ...said].join('\n\n');
  return `${whole
    .replace(/ ?\[\[agent:\w+\]\]/, '')
    .replaceAll(root, '')
    .replaceAll('macOS.', 'Linux.')
    .replace(/\d{4}-\d\d-\d\d/g, '2027-01-01')}\n`;
}

test('what each kind of agent and each background job is sent', async () => {
  const world = await openWorld({
    env: { CHROME_PATH: process.execPath },
    config: {
      agent: {
        verifyCommands: [{ name: 'lint', command: 'sh', args: ['-c', '! grep -s var api.js'] }],
      },
    },
    files: { 'AGENTS.md': 'Use tabs.\n' },
    script: {
      assistant: ({ step, text }) => {
        if (/Squeeze/.test(text) && world.calls('job:compact').length === 0) return OVERFLOW;
        return [
          delegate('backend'),
          use('propose_team', { goalDescription: 'Test and document the API.', complexity: 'moderate' }),
        ][/summary/.test(text) ? -1 : step];
      },
      backend: [
        write('api.js', 'var a;\n'),
        say('Added.'),
        write('api.js', 'let a;\n'),
        say('Added, and lint passes.'),
      ],
      'job:plan': plan(['tests', 'docs'], [task('t1', 'tests')], [task('t2', 'docs', 't1')]),
      'job:replan': say('The plan is fine.'),
      'job:triage': sayJson({ tier: 'standard' }),
      'job:compact': say('The API was built.'),
    },
  });
  world.hire('lead', { enabled: false });
  for (const id of ['assistant', 'engineer', 'backend', 'tests', 'docs']) {
    const template = parse(readFileSync(new URL(`../config/agents/${id}.yaml`, import.meta.url), 'utf8'));
    world.hire(id, { ...template, systemPrompt: `${template.systemPrompt.trim()} [[agent:${id}]]` });
  }
  const ask = (message: string) => world.json('run', '--agent', 'assistant', '--model', 'auto', '--yes', message);
  expect((await ask('Build the orders API. We always indent with tabs and release on Thursdays.')).status).toBe(
    'completed',
  );
  const colleague = world.calls('assistant').at(-1);
  await ask('Squeeze.');

  const shown = { colleague, specialist: world.calls('backend').at(-1), member: world.calls('docs')[0] };
  const jobs = ['plan', 'replan', 'capture', 'compact', 'triage'].map(
    (job) => [job, world.calls(`job:${job}`)[0]] as const,
  );
  for (const [name, call] of [...Object.entries(shown), ...jobs])
    await expect(asRead(call as ModelCall, world.root)).toMatchFileSnapshot(`prompts/${name}.txt`);
});

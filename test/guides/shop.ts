import { readdirSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { startModelServer } from '@cadre/testkit';
import { onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { replyFrom, type Script } from '../support/script.ts';
import { KEY, World } from '../support/world.ts';

export const SUM = 'prices.reduce((sum, price) => sum + price, 0)';

const FILES = {
  'package.json': JSON.stringify({ type: 'module', scripts: { test: 'node cart.test.js' } }),
  'cart.js': `export const total = (prices) => ${SUM};\n`,
  'cart.test.js': `import assert from 'node:assert';\nimport { total } from './cart.js';\nassert.equal(total([1, 1.5]), 2.5);\n`,
};

/** The shipped agents carry no marker, so they are told apart by their prompts. */
const PERSONAS = readdirSync('config/agents').map((file) => ({
  id: basename(file, '.yaml'),
  prompt: parse(readFileSync(`config/agents/${file}`, 'utf8')).systemPrompt.trim(),
}));

/** The guides' project, for a new user who has only a key: the settings and agents are the shipped ones. */
export async function openShop(script: Script, env: Record<string, string> = {}): Promise<World> {
  const model = await startModelServer(
    (call) => {
      call.who ??= PERSONAS.find(({ prompt }) => call.system.includes(prompt))?.id;
      return replyFrom(script, call);
    },
    { '/models': () => ({ data: [{ id: 'claude-sonnet-5-6' }] }) },
  );
  const world = new World(model, {
    ANTHROPIC_API_KEY: KEY,
    ANTHROPIC_BASE_URL: `${model.url}/claude`,
    npm_config_update_notifier: 'false',
    ...env,
  });
  onTestFinished(() => world.close());
  delete world.env.CADRE_HOME;
  for (const [path, content] of Object.entries(FILES)) world.put(path, content);
  world.put('../user/.gitconfig', '[user]\nname = Sam\nemail = sam@example.com\n');
  world.git('init', '--initial-branch=main');
  world.git('add', '--all');
  world.git('commit', '--message=Begin');
  return world;
}

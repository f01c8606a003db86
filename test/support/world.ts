import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import type { Report } from '@cadre/protocol';
import { type ModelServer, startModelServer } from '@cadre/testkit';
import { onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { clientOf, TOKEN } from './client.ts';
import { type CadreProcess, startCadre } from './process.ts';
import { eventually, replyFrom, type Script } from './script.ts';

export const KEY = 'test-provider-key-91d2c7e4';
export const READER = { tools: ['read_file'] };
export const WRITER = { tools: ['read_file', 'write_file', 'edit_file', 'run_command'] };

export interface WorldOptions {
  /** By id. They are specialists unless they name a tier. The colleague `lead` is always there. */
  agents?: Record<string, object>;
  script?: Script;
  /** Each section is laid over the usual one. `$ROOT` stands for the scratch folder, which holds the project. */
  config?: Record<string, object | undefined>;
  files?: Record<string, string>;
  git?: boolean;
  env?: Record<string, string>;
}

/** One provider for each wire format, all served by the scripted model. */
function usualConfig(url: string): Record<string, object> {
  const models = (efforts: string[], ...ids: string[]) =>
    ids.map((id) => ({ id, efforts, contextWindow: 200_000, price: { input: 2, output: 10 } }));
  return {
    providers: {
      claude: {
        type: 'anthropic',
        apiKey: KEY,
        baseUrl: `${url}/claude`,
        models: models(['low', 'high', 'max'], 'large', 'small'),
      },
      gpt: { type: 'openai', apiKey: KEY, baseUrl: `${url}/gpt/v1`, models: models(['low', 'high'], 'medium') },
      local: { type: 'openai-compatible', baseUrl: `${url}/local/v1`, models: models([], 'tiny') },
    },
    routing: { tiers: { standard: 'claude/large', quick: 'claude/small' } },
    security: { sandbox: 'off' },
  };
}

/** A scratch home and project, with the scripted model behind them. */
export class World {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), 'cadre-test-')));
  readonly home = join(this.root, 'home');
  project = join(this.root, 'project');
  readonly env: Record<string, string | undefined>;
  readonly #processes: CadreProcess[] = [];

  constructor(
    readonly model: ModelServer,
    env: WorldOptions['env'],
  ) {
    this.env = {
      PATH: process.env.PATH,
      HOME: join(this.root, 'user'),
      CADRE_HOME: this.home,
      CADRE_TOKEN: TOKEN,
      ...env,
    };
    mkdirSync(join(this.root, 'user'));
  }

  /** The model calls of an agent, or of `job:<name>`. */
  calls(who: string) {
    return this.model.requests.filter((call) => call.who === who);
  }

  /** Paths are relative to the project. */
  put(path: string, content: string) {
    mkdirSync(dirname(resolve(this.project, path)), { recursive: true });
    writeFileSync(resolve(this.project, path), content);
  }

  file(path: string) {
    return existsSync(resolve(this.project, path)) ? readFileSync(resolve(this.project, path), 'utf8') : undefined;
  }

  git(...args: string[]) {
    const identity = ['-c', 'user.name=Tester', '-c', 'user.email=tester@example.com'];
    return execFileSync('git', [...identity, ...args], {
      cwd: this.project,
      env: this.env,
      encoding: 'utf8',
      stdio: 'pipe',
    });
  }

  configure(sections: WorldOptions['config'] = {}) {
    const config: Record<string, object | undefined> = usualConfig(this.model.url);
    for (const [name, section] of Object.entries(sections))
      config[name] = Array.isArray(section) ? section : section && { ...config[name], ...section };
    this.put(
      join(this.home, 'config.yaml'),
      stringify(config, { aliasDuplicateObjects: false }).replaceAll('$ROOT', this.root),
    );
  }

  hire(id: string, agent: object) {
    const definition = {
      name: id,
      tier: 'specialist',
      role: `Does ${id} work`,
      systemPrompt: `[[agent:${id}]]`,
      ...agent,
    };
    this.put(join(this.home, 'agents', `${id}.yaml`), stringify(definition));
  }

  start(...args: string[]) {
    const started = startCadre(args, this.project, this.env);
    this.#processes.push(started);
    return started;
  }

  cadre(...args: string[]) {
    return this.start(...args).ended;
  }

  /** Runs a command with `--json`, and gives what it printed with its exit code. */
  async json<Printed = Report>(...args: string[]): Promise<Printed & { code: number | null }> {
    const { code, stdout, stderr } = await this.cadre(...args, '--json');
    if (!stdout) throw new Error(`cadre ${args[0]} exited with ${code}: ${stderr}`);
    return { ...JSON.parse(stdout), code };
  }

  /** Writes to the home thread of `lead`, approving everything. */
  run(message = 'Go.', ...flags: string[]) {
    return this.json('run', '--agent', 'lead', '--yes', ...flags, message);
  }

  async serve(...flags: string[]) {
    const server = this.start('serve', '--port', '0', ...flags);
    const signInLink = await eventually(() => {
      if (server.child.exitCode !== null) throw new Error(`cadre serve exited: ${server.output.stderr}`);
      return /http:\S+(?=\n)/.exec(server.output.stdout)?.[0];
    });
    const url = new URL(signInLink).origin;
    return { ...server, ...clientOf(url, this.project), url, signInLink };
  }

  /** Fails the test if a real provider would have refused a request, or Cadre logged a fault of its own. */
  async close() {
    const ended = await Promise.all(this.#processes.map(({ kill }) => kill('SIGKILL')));
    this.model.close();
    rmSync(this.root, { recursive: true, force: true, maxRetries: 10 });
    assert.deepEqual(this.model.faults, []);
    for (const { stderr } of ended) assert.doesNotMatch(stderr, /Cadre failed while|\n\s+at .*:\d+:\d+/);
  }
}

/** The caller closes it. */
export async function createWorld({ agents = {}, script = {}, config, files, git = true, env }: WorldOptions = {}) {
  const world = new World(await startModelServer((call) => replyFrom(script, call)), env);
  world.configure(config);
  for (const [id, agent] of Object.entries({ ...agents, lead: { tier: 'primary', ...agents.lead } }))
    world.hire(id, agent);
  for (const [path, content] of Object.entries({ 'README.md': 'A project to test with.\n', ...files }))
    world.put(path, content);
  if (git) {
    world.git('init', '--initial-branch=main');
    world.git('add', '--all');
    world.git('commit', '--message=Begin');
  }
  return world;
}

/** A world that is closed when the current test ends. */
export async function openWorld(options?: WorldOptions) {
  const world = await createWorld(options);
  onTestFinished(() => world.close());
  return world;
}

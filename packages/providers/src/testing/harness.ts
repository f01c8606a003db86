import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Attachment, type ProviderConfig, splitModel, type ToolResult } from '@cadre/protocol';
import { type ModelCall, type ModelServer, type ScriptedReply, startModelServer } from '@cadre/testkit';
import { expect, onTestFinished } from 'vitest';
import type { Patience } from '../calls/retry.ts';
import { Providers } from '../providers.ts';
import type { ModelAnswer, ModelRequest, ToolSpec, Turn } from '../types.ts';

export const KEY = 'dummy-key-5d1e';
export const WIRES = ['ant', 'oai', 'local'];
export const TOOLS: ToolSpec[] = ['read_file', 'list_tasks'].map((name) => ({
  name,
  description: `Does ${name}.`,
  parameters: { type: 'object', properties: { path: { type: 'string' } } },
}));

type Script = ScriptedReply[] | ((request: ModelCall) => ScriptedReply | Promise<ScriptedReply>);

interface Setup {
  /** Merged over the three usual providers. Any other id is a Chat server. */
  providers?: (url: string) => Record<string, Partial<ProviderConfig>>;
  routes?: Parameters<typeof startModelServer>[1];
  env?: (url: string, root: string) => NodeJS.ProcessEnv;
  patience?: Partial<Patience>;
}

export const read = (path: string): ScriptedReply => ({ calls: [['read_file', { path }]] });

/** A history that grows as the run loop would grow it. */
class Talk {
  history: Turn[] = [];
  readonly #harness: Harness;
  readonly #id = `talk-${Math.random()}`;

  constructor(harness: Harness) {
    this.#harness = harness;
  }

  say(text: string, attachments?: Attachment[]): this {
    this.history.push({ kind: 'message', source: 'user', text, attachments });
    return this;
  }

  /** Calls a provider's first model, or `provider/model`, and answers each tool call with `result of <arguments>`. */
  async step(reference: string, options: Partial<ModelRequest> = {}): Promise<ModelAnswer> {
    const { providers } = this.#harness;
    const { provider, model: id } = splitModel(reference);
    const model = (await providers.list(provider)).find((listed) => !id || listed.id === id);
    if (!model) throw new Error(`${reference} is not listed`);
    const { signal } = new AbortController();
    const usual = { effort: null, system: ['Be brief.'], tools: TOOLS, conversationId: this.#id, signal };
    const answer = await providers.complete({ ...usual, model, history: this.history, ...options });
    const effort = { requested: null, used: null };
    this.history.push({ kind: 'reply', ...answer, provider, model: model.id, effort, prefix: '' });
    for (const { id: callId, args, broken } of answer.calls)
      this.history.push({
        kind: 'result',
        callId,
        text: `result of ${JSON.stringify(args)}`,
        isError: Boolean(broken),
      });
    return answer;
  }

  /** Changes the results that the last step got, in their order. */
  answer(...changes: Partial<ToolResult>[]): this {
    const results = this.history.splice(-changes.length) as ToolResult[];
    this.history.push(...results.map((result, index) => ({ ...result, ...changes[index] })));
    return this;
  }

  endRun(): void {
    this.#harness.providers.release(this.#id);
  }

  /** As after a restart: new providers, and a history that has been through storage. */
  async restart(): Promise<void> {
    this.history = JSON.parse(JSON.stringify(this.history));
    await this.#harness.restart();
  }
}

export interface Harness {
  root: string;
  server: ModelServer;
  requests: ModelCall[];
  config: Record<string, ProviderConfig>;
  providers: Providers;
  talk(text?: string, attachments?: Attachment[]): Talk;
  restart(): Promise<void>;
}

function configure(url: string, given: Record<string, Partial<ProviderConfig>> = {}): Record<string, ProviderConfig> {
  const models = [{ id: 'm', enabled: true, contextWindow: 200_000, price: { input: 2, output: 10 } }];
  const provider = (id: string): ProviderConfig => ({
    type: id === 'ant' ? 'anthropic' : id === 'oai' ? 'openai' : 'openai-compatible',
    baseUrl: id === 'ant' ? `${url}/ant` : `${url}/${id}/v1`,
    ...{ apiKey: KEY, enabled: true, maxConcurrent: 32, models },
    ...given[id],
  });
  return Object.fromEntries([...WIRES, ...Object.keys(given)].map((id) => [id, provider(id)]));
}

/** Providers in front of a scripted model. The test fails if the model was sent anything that a real API would refuse. */
export async function startHarness(script: Script, setup: Setup = {}): Promise<Harness> {
  const decide = Array.isArray(script) ? () => script.shift() ?? { text: 'Done.' } : script;
  const server = await startModelServer(decide, setup.routes);
  const root = mkdtempSync(join(tmpdir(), 'cadre-providers-'));
  const open = (): Providers =>
    new Providers({
      config: () => harness.config,
      env: setup.env?.(server.url, root) ?? {},
      stateDir: join(root, 'state'),
      patience: { quietMs: 20_000, stallMs: 30_000, backoffMs: 1, ...setup.patience },
    });
  const harness: Harness = {
    root,
    server,
    requests: server.requests,
    config: configure(server.url, setup.providers?.(server.url)),
    providers: open(),
    talk: (text = 'Go.', attachments) => new Talk(harness).say(text, attachments),
    async restart() {
      await harness.providers.close();
      harness.providers = open();
    },
  };
  onTestFinished(async () => {
    await harness.providers.close();
    server.close();
    rmSync(root, { recursive: true, force: true, maxRetries: 5 });
    expect(server.faults).toEqual([]);
  });
  return harness;
}

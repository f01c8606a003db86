import { Readable, Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import * as acp from '@agentclientprotocol/sdk';
import { EFFORTS, messageOf } from '@cadre/protocol';
import type { ListedModel } from '../adapter.ts';
import { Failure } from '../calls/failure.ts';
import { unlessAborted } from '../pacing/waiting.ts';
import { acpProfile } from './acp-profiles.ts';
import { DEFAULT_MODEL, type Launch, SERVER_NAME } from './driver.ts';
import { cliError } from './process.ts';

/** An agent that Cadre does not know may fetch its tools only once it is prompted. */
const UNKNOWN_TOOLS_MS = 15_000;

/** How agents listed their models before there were config options. */
interface OlderModels {
  models?: { currentModelId: string; availableModels: { modelId: string }[] };
}

interface Choice {
  id: string;
  current: string;
  values: string[];
}

/** A connection to an ACP agent, with its one session. */
export class AcpSession {
  acceptsImages = false;
  readonly #launch: Launch;
  readonly #agent: acp.ClientContext;
  #state: acp.NewSessionResponse & OlderModels = { sessionId: '' };

  constructor(launch: Launch, app: acp.ClientApp) {
    const { provider, process } = launch;
    const command = acpProfile(provider).command(launch);
    const { stdin, stdout } = process.start({ ...command, args: provider.config.args ?? command.args });
    const stream = acp.ndJsonStream(Writable.toWeb(stdin), Readable.toWeb(stdout) as ReadableStream<Uint8Array>);
    this.#launch = launch;
    this.#agent = app.connect(stream).agent;
  }

  async open(timeout: AbortSignal): Promise<void> {
    const { provider, process, bridge } = this.#launch;
    const inTime = async (step: Promise<void>, failure: string): Promise<void> =>
      unlessAborted(step, timeout).catch((error: unknown) => {
        throw timeout.aborted ? new Failure('crashed', failure) : error;
      });
    await inTime(this.#begin(), 'it did not start a session in time');
    if (!bridge) return;
    // Agents connect in the background, and one that failed to would answer as if the work needed no tools.
    const listed = Promise.race([bridge.listed, process.ended.then((why) => Promise.reject(why))]);
    if (acpProfile(provider).tamed) await inTime(listed, "it could not reach Cadre's tools");
    else await Promise.race([listed, sleep(UNKNOWN_TOOLS_MS, undefined, { ref: false })]);
  }

  /** The current model first. Efforts are known for that one alone, so they are tried on the others. */
  models(): ListedModel[] {
    const efforts = EFFORTS.filter((effort) => this.#choice('thought_level')?.values.includes(effort));
    const { current = DEFAULT_MODEL, values = [] } = this.#choice('model') ?? this.#olderChoice() ?? {};
    return [...new Set([current, ...values])].map((id) => ({ id, efforts }));
  }

  prompt(blocks: acp.ContentBlock[]): Promise<acp.PromptResponse> {
    const { promptMeta: _meta, escape: safe = (text: string): string => text } = acpProfile(this.#launch.provider);
    const prompt = blocks.map((block) => (block.type === 'text' ? { ...block, text: safe(block.text) } : block));
    return this.#request('session/prompt', { sessionId: this.#state.sessionId, prompt, _meta });
  }

  async #begin(): Promise<void> {
    const { provider, process, bridge, model, effort } = this.#launch;
    const hello = { protocolVersion: acp.PROTOCOL_VERSION, clientCapabilities: {} };
    const { agentCapabilities: can } = await this.#request<acp.InitializeResponse>('initialize', hello);
    if (bridge && !can?.mcpCapabilities?.http) throw cliError(provider, 'it cannot use tools over HTTP MCP', 400);
    this.acceptsImages = Boolean(can?.promptCapabilities?.image);
    const headers = [{ name: 'Authorization', value: bridge?.authorization }];
    const { configuresBridge, sessionMeta } = acpProfile(provider);
    const mcpServers =
      bridge && !configuresBridge ? [{ type: 'http', name: SERVER_NAME, url: bridge.url, headers }] : [];
    const _meta = sessionMeta?.(this.#launch);
    this.#state = await this.#request('session/new', { cwd: process.cwd, mcpServers, _meta });
    if (model !== DEFAULT_MODEL) await this.#chooseModel(model);
    const level = this.#choice('thought_level');
    if (effort && level?.values.includes(effort)) await this.#choose(level, effort);
  }

  async #chooseModel(modelId: string): Promise<void> {
    const [choice, older] = [this.#choice('model'), this.#olderChoice()];
    if (choice) await this.#choose(choice, modelId);
    else if (older && older.current !== modelId)
      await this.#request('session/set_model', { sessionId: this.#state.sessionId, modelId });
  }

  async #choose({ id: configId, current }: Choice, value: string): Promise<void> {
    if (current === value) return;
    const { sessionId } = this.#state;
    Object.assign(this.#state, await this.#request('session/set_config_option', { sessionId, configId, value }));
  }

  #choice(category: string): Choice | undefined {
    const option = this.#state.configOptions?.find((offered) => offered.category === category);
    if (option?.type !== 'select') return undefined;
    const values = option.options.flatMap((entry) => ('options' in entry ? entry.options : [entry]));
    return { id: option.id, current: option.currentValue, values: values.map(({ value }) => value) };
  }

  #olderChoice(): Omit<Choice, 'id'> | undefined {
    const { models } = this.#state;
    return models && { current: models.currentModelId, values: models.availableModels.map(({ modelId }) => modelId) };
  }

  async #request<Response = object>(method: string, params: object): Promise<Response> {
    const { provider, process } = this.#launch;
    try {
      return await this.#agent.request<Response>(method, params);
    } catch (error) {
      if (!(error instanceof acp.RequestError)) {
        // The connection has closed, and the process's end says why.
        await process.stop();
        throw await process.ended;
      }
      const data = error.data as { message?: string; details?: string; http_status?: number } | string | undefined;
      const detail = typeof data === 'string' ? data : (data?.message ?? data?.details);
      const status = typeof data === 'object' ? data?.http_status : undefined;
      throw cliError(provider, [messageOf(error), detail].filter(Boolean).join(': '), status);
    }
  }
}

import { join } from 'node:path';
import { createInterface } from 'node:readline';
import type { Writable } from 'node:stream';
import type { ListedModel, Tokens } from '../adapter.ts';
import { costAt, type DescribedModel, describeModel } from '../models/catalogue.ts';
import { ESTIMATE } from '../models/estimate.ts';
import type { Part } from '../parts.ts';
import { anthropicBlock } from '../wire/anthropic.ts';
import { type AnthropicEvent, AnthropicReader } from '../wire/anthropic-reader.ts';
import {
  type Driver,
  type Launch,
  type Listener,
  MAX_RESULT_SIZE,
  NO_TIMEOUT_MS,
  SERVER_NAME,
  TRANSIT_GRACE_MS,
  WRITING_GRACE_MS,
} from './driver.ts';
import { type Command, cliError } from './process.ts';

type Output =
  | { type: 'stream_event'; event: AnthropicEvent }
  | { type: 'system'; subtype: 'init'; model: string; apiKeySource?: string; mcp_servers: { status: string }[] }
  | {
      type: 'system';
      subtype: 'api_retry';
      attempt: number;
      error: string;
      error_status: number | null;
      retry_delay_ms: number;
    }
  | { type: 'result'; is_error: boolean; result?: string; errors?: string[]; api_error_status?: number | null };

/** Claude Code resolves these names to its current models. The window is the smallest that a plan gives. */
export const CLAUDE_CODE_MODELS: ListedModel[] = ['sonnet', 'opus', 'haiku'].map((id) => ({
  id,
  efforts: ['low', 'medium', 'high', 'xhigh', 'max'],
  contextWindow: 200_000,
}));

const FLAGS = [
  ...[
    '--print',
    '--verbose',
    '--include-partial-messages',
    '--input-format=stream-json',
    '--output-format=stream-json',
  ],
  ...[
    '--tools',
    '',
    '--setting-sources',
    '',
    '--strict-mcp-config',
    '--disable-slash-commands',
    '--no-session-persistence',
  ],
  ...['--permission-mode=dontAsk', `--allowedTools=mcp__${SERVER_NAME}`],
];

const SWITCHES = {
  CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
  CLAUDE_CODE_DISABLE_CLAUDE_MDS: '1',
  // Otherwise `@path` in a message has the CLI read that file, wherever it is.
  CLAUDE_CODE_DISABLE_ATTACHMENTS: '1',
  CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  CLAUDE_CODE_DISABLE_NONSTREAMING_FALLBACK: '1',
  DISABLE_AUTO_COMPACT: '1',
  ENABLE_TOOL_SEARCH: 'false',
  CLAUDE_CODE_MAX_TOOL_USE_CONCURRENCY: '256',
  CLAUDE_CODE_MCP_AUTO_BACKGROUND_MS: '0',
  CLAUDE_CODE_MCP_TOOL_IDLE_TIMEOUT: '0',
  MCP_TOOL_TIMEOUT: String(NO_TIMEOUT_MS),
  MAX_MCP_OUTPUT_TOKENS: String(MAX_RESULT_SIZE),
};

/** Not ANTHROPIC_API_KEY: it would beat the user's subscription without a word, and they would be billed. */
const SIGN_IN_VARIABLES = /^(ANTHROPIC_(?!API_KEY$)|CLAUDE_CONFIG_DIR$|CLAUDE_CODE_(OAUTH_TOKEN$|USE_))/;

/** With one of these it reports no key, though a gateway or a cloud bills its tokens. */
const BILLING_VARIABLES = /^(ANTHROPIC_AUTH_TOKEN|CLAUDE_CODE_USE_(BEDROCK|VERTEX|FOUNDRY))$/;

const isBilled = (variables: NodeJS.ProcessEnv): boolean =>
  Object.entries(variables).some(([name, value = '']) => BILLING_VARIABLES.test(name) && !/^(0|false|)$/i.test(value));

function commandFor({ provider, process, model, effort, system, bridge }: Launch): Command {
  const server = bridge && { type: 'http', url: bridge.url, headers: { Authorization: bridge.authorization } };
  const { apiKey, baseUrl, headers = {}, args = [] } = provider.config;
  const headerLines = Object.entries(headers).map(([name, value]) => `${name}: ${value}`);
  return {
    args: [
      ...args,
      ...FLAGS,
      `--model=${model}`,
      ...(effort ? [`--effort=${effort}`] : []),
      `--system-prompt-file=${join(process.folder, 'system.md')}`,
      `--mcp-config=${join(process.folder, 'mcp.json')}`,
    ],
    env: {
      ...SWITCHES,
      ANTHROPIC_API_KEY: apiKey,
      ANTHROPIC_BASE_URL: baseUrl,
      ANTHROPIC_CUSTOM_HEADERS: headerLines.join('\n') || undefined,
    },
    files: { 'system.md': system, 'mcp.json': JSON.stringify({ mcpServers: { [SERVER_NAME]: server } }) },
    ownVariables: baseUrl ? /^CLAUDE_CONFIG_DIR$/ : SIGN_IN_VARIABLES,
  };
}

class ClaudeCode implements Driver {
  readonly media = ['image', 'pdf'] as const;
  readonly #launch: Launch;
  readonly #listener: Listener;
  readonly #stdin: Writable;
  /** The model's latest reply, which the CLI passes on event by event. */
  #reader: AnthropicReader | undefined;
  #callsMade = 0;
  #stop: Parameters<Listener['ended']>[0] = 'done';
  #cost: DescribedModel['cost'];

  constructor(launch: Launch, listener: Listener) {
    this.#launch = launch;
    this.#listener = listener;
    const { stdin, stdout } = launch.process.start(commandFor(launch));
    this.#stdin = stdin;
    this.#readAll(createInterface({ input: stdout })).catch((error) => listener.failed(error));
  }

  prompt(parts: Part[]): void {
    this.#stdin.write(
      `${JSON.stringify({ type: 'user', message: { role: 'user', content: parts.map(anthropicBlock) } })}\n`,
    );
  }

  graceMs(arrived: number): number {
    if (this.#reader) return WRITING_GRACE_MS;
    return arrived < this.#callsMade ? TRANSIT_GRACE_MS : 0;
  }

  async #readAll(lines: AsyncIterable<string>): Promise<void> {
    for await (const line of lines) {
      if (line.startsWith('{')) await this.#read(JSON.parse(line));
      this.#listener.stirred();
    }
  }

  async #read(output: Output): Promise<void> {
    const { provider } = this.#launch;
    if (output.type === 'stream_event') this.#follow(output.event);
    else if (output.type === 'result') {
      const said = output.result ?? output.errors?.join(' ') ?? 'no reason was given';
      this.#closeReply();
      if (output.is_error) throw cliError(provider, said, output.api_error_status ?? undefined);
      this.#listener.ended(this.#stop);
    } else if (output.type === 'system' && output.subtype === 'api_retry') {
      // The first retry may be with a refreshed sign-in.
      if (output.error_status === 401 && output.attempt > 1) throw cliError(provider, output.error, 401);
      this.#closeReply();
      this.#listener.retrying(`Provider "${provider.id}" failed: ${output.error}.`, output.retry_delay_ms);
    } else if (output.type === 'system' && output.subtype === 'init') {
      if (output.mcp_servers.some(({ status }) => status === 'failed'))
        throw cliError(provider, "it could not reach Cadre's tools");
      // A subscription has no price per token.
      if (output.apiKeySource === 'none' && !isBilled(this.#launch.process.variables)) return;
      const { cost = (tokens: Tokens): number => costAt(ESTIMATE, tokens) } = await describeModel(
        'anthropic',
        output.model,
      );
      this.#cost = cost;
    }
  }

  #follow(event: AnthropicEvent): void {
    const listener = this.#listener;
    if (event.type === 'message_start') {
      if (this.#reader) listener.retrying(`Provider "${this.#launch.provider.id}" failed: the stream was cut.`, 0);
      this.#closeReply();
      this.#reader = new AnthropicReader({ onDelta: (channel, text) => listener.delta(channel, text) });
      listener.paragraph();
    }
    this.#reader?.read(event);
    if (this.#reader?.state !== 'closed') return;
    const { calls, stop } = this.#reader.finish();
    this.#callsMade = calls.length;
    this.#stop = stop;
    this.#closeReply();
  }

  /** A reply is billed whether or not it came to its end. */
  #closeReply(): void {
    const tokens = this.#reader?.draft.tokens;
    this.#reader = undefined;
    if (tokens) this.#listener.used(tokens, this.#cost?.(tokens));
  }
}

export const startClaudeCode = (launch: Launch, listener: Listener): Driver => new ClaudeCode(launch, listener);

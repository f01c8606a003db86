import * as acp from '@agentclientprotocol/sdk';
import type { ListedModel, RawAnswer } from '../adapter.ts';
import type { Media, Part } from '../parts.ts';
import { acpProfile } from './acp-profiles.ts';
import { AcpSession } from './acp-session.ts';
import {
  DEFAULT_MODEL,
  type Driver,
  type Launch,
  type Listener,
  SERVER_NAME,
  TRANSIT_GRACE_MS,
  WRITING_GRACE_MS,
} from './driver.ts';
import { cliError } from './process.ts';
import { contentOf } from './prompt.ts';

/** ACP does not say when a reply is over, so a pause this long after a call is taken for its end. */
const QUIET_MS = 400;
const START_MS = 120_000;
/** Whoever waits for a list has nothing to watch meanwhile. */
const LISTING_MS = 20_000;
const STOPS: Record<string, RawAnswer['stop']> = { end_turn: 'done', refusal: 'refused' };

/** The ways in which agents title a call to one of the bridge's tools. */
const titlesOf = (tool: string): string[] => [
  `mcp__${SERVER_NAME}__${tool}`,
  `mcp_${SERVER_NAME}_${tool}`,
  `${SERVER_NAME}__${tool}`,
  `${SERVER_NAME}_${tool}`,
  `${tool} (${SERVER_NAME} MCP Server)`,
];

class AcpDriver implements Driver {
  readonly session: AcpSession;
  readonly maxResultSize: number | undefined;
  readonly #launch: Launch;
  readonly #listener: Listener;
  readonly #bridgedTitles: Set<string>;
  /** The calls that the agent has announced and not finished. */
  readonly #open = new Map<string, acp.ToolCallUpdate>();
  /** The instructions, until they have been sent, for an agent whose system prompt cannot be set. */
  #preamble: Part[];
  #spentUsd = 0;

  constructor(launch: Launch, listener: Listener) {
    this.#launch = launch;
    this.#listener = listener;
    this.#bridgedTitles = new Set(launch.tools.flatMap(({ name }) => titlesOf(name)));
    const { tamed, maxResultSize } = acpProfile(launch.provider);
    this.maxResultSize = maxResultSize;
    this.#preamble = tamed ? [] : [{ kind: 'text', text: launch.system }];
    const app = acp
      .client({ name: SERVER_NAME })
      .onNotification('session/update', ({ params }) => this.#follow(params.update))
      .onRequest('session/request_permission', ({ params }) => this.#decide(params));
    this.session = new AcpSession(launch, app);
  }

  get media(): Media[] {
    return this.session.acceptsImages ? ['image'] : [];
  }

  prompt(parts: Part[]): void {
    const content = contentOf([...this.#preamble.splice(0), ...parts]);
    this.session.prompt(content).then(
      ({ stopReason }) => this.#listener.ended(STOPS[stopReason] ?? 'unfinished'),
      (error) => this.#listener.failed(error),
    );
  }

  graceMs(arrived: number): number {
    const calls = [...this.#open.values()];
    if (!acpProfile(this.#launch.provider).parallelCalls || calls.length <= arrived) return QUIET_MS;
    const isBeingWritten = calls.some(
      ({ status, rawInput }) => status === 'pending' && !Object.keys(rawInput ?? {}).length,
    );
    return isBeingWritten ? WRITING_GRACE_MS : TRANSIT_GRACE_MS;
  }

  #follow(update: acp.SessionUpdate): void {
    const { sessionUpdate: kind } = update;
    if ((kind === 'agent_message_chunk' || kind === 'agent_thought_chunk') && update.content.type === 'text')
      this.#listener.delta(kind === 'agent_message_chunk' ? 'text' : 'reasoning', update.content.text);
    else if (kind === 'tool_call' || kind === 'tool_call_update') this.#track(update);
    else if (kind === 'usage_update' && update.cost?.currency === 'USD') {
      this.#listener.used({ input: 0, cacheRead: 0, cacheWrite: 0, output: 0 }, update.cost.amount - this.#spentUsd);
      this.#spentUsd = update.cost.amount;
    }
    this.#listener.stirred();
  }

  #track(update: acp.ToolCallUpdate): void {
    const { provider, tools } = this.#launch;
    this.#listener.paragraph();
    if (!tools.length)
      this.#listener.failed(cliError(provider, 'it reached for a tool in a call that offers none', 400));
    if (update.status === 'completed' || update.status === 'failed') this.#open.delete(update.toolCallId);
    else this.#open.set(update.toolCallId, { ...this.#open.get(update.toolCallId), ...update });
  }

  async #decide({ toolCall, options }: acp.RequestPermissionRequest): Promise<acp.RequestPermissionResponse> {
    const { title, kind, rawInput, content } = { ...this.#open.get(toolCall.toolCallId), ...toolCall };
    // A model can choose the title of its own shell command, but not its kind. The executor rules on bridged calls.
    const isBridged = this.#bridgedTitles.has(title ?? '') && (kind ?? 'other') === 'other';
    const allowed =
      isBridged || (await this.#listener.permit(title ?? 'A tool', JSON.stringify(rawInput ?? content ?? {})));
    const option = options.find((offered) => offered.kind === (allowed ? 'allow_once' : 'reject_once'));
    return { outcome: option ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' } };
  }
}

export async function startAcp(launch: Launch, listener: Listener): Promise<Driver> {
  const driver = new AcpDriver(launch, listener);
  await driver.session.open(AbortSignal.timeout(START_MS));
  return driver;
}

export async function listAcpModels(where: Pick<Launch, 'provider' | 'process'>): Promise<ListedModel[]> {
  const launch = { ...where, model: DEFAULT_MODEL, effort: null, system: 'No prompt follows.', tools: [] };
  const session = new AcpSession(launch, acp.client({ name: SERVER_NAME }));
  await session.open(AbortSignal.timeout(LISTING_MS));
  return session.models();
}

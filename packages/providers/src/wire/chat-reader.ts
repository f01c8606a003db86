import { addDelta, type DraftCall, emptyDraft, type RawAnswer } from '../adapter.ts';
import { Failure, streamFailure } from '../calls/failure.ts';
import type { ModelRequest } from '../types.ts';
import type { StreamReader } from './format.ts';
import { isLeakedCall } from './leaked-call.ts';

type Detail = Record<string, unknown>;

export interface ChatReplay {
  wire: 'chat';
  /** Where the reply's reasoning came. */
  field?: 'reasoning_content' | 'reasoning' | 'content';
  details?: Detail[];
  /** Each call's `extra_content`. */
  extras?: unknown[];
}

// These are wider than OpenAI's own types, since they cover what every compatible server sends.
interface CallDelta {
  index?: number;
  id?: string | null;
  function?: { name?: string | null; arguments?: unknown };
  extra_content?: unknown;
}

interface Delta {
  content?: string | { text?: string; thinking?: { text?: string }[] }[] | null;
  refusal?: string | null;
  reasoning_content?: string | null;
  reasoning?: string | null;
  reasoning_details?: Detail[] | null;
  tool_calls?: CallDelta[] | null;
}

interface Usage {
  prompt_tokens?: number;
  completion_tokens?: number;
  total_tokens?: number;
  prompt_tokens_details?: { cached_tokens?: number; cache_write_tokens?: number } | null;
  prompt_cache_hit_tokens?: number;
  cached_tokens?: number;
  cost?: unknown;
}

interface Chunk {
  choices?: { delta?: Delta; message?: Delta; finish_reason?: string | null; usage?: Usage; error?: unknown }[];
  usage?: Usage | null;
  error?: unknown;
}

const STOPS: Record<string, RawAnswer['stop']> = { length: 'limit', model_length: 'limit', content_filter: 'refused' };
const FAILED = /^(error|abort|insufficient_system_resource)$|malformed_function_call/i;

export class ChatReader implements StreamReader {
  state: StreamReader['state'] = 'open';
  private readonly request: ModelRequest;
  readonly draft = emptyDraft();
  private readonly replay: ChatReplay = { wire: 'chat' };
  private readonly byIndex = new Map<number | undefined, DraftCall>();

  constructor(request: ModelRequest) {
    this.request = request;
  }

  read(chunk: Chunk): void {
    const choice = chunk.choices?.[0];
    const error = chunk.error ?? choice?.error;
    if (error) throw streamFailure(error);
    const delta = choice?.delta ?? choice?.message;
    if (delta) this.extend(delta);
    if (choice?.finish_reason) this.stop(choice.finish_reason);
    const usage = chunk.usage ?? choice?.usage;
    if (usage) this.count(usage);
  }

  finish(): RawAnswer {
    const { draft, replay } = this;
    if (!draft.calls.length && isLeakedCall(draft.text, this.request.tools))
      throw new Failure('unparsed-call', 'a tool call came back as plain text');
    if (replay.field || replay.details || replay.extras) draft.replay = replay;
    return draft;
  }

  private extend(delta: Delta): void {
    if (delta.reasoning_content) this.think('reasoning_content', delta.reasoning_content);
    else if (delta.reasoning) this.think('reasoning', delta.reasoning);
    if (!Array.isArray(delta.content)) addDelta(this.draft, this.request, 'text', delta.content);
    else
      for (const part of delta.content) {
        addDelta(this.draft, this.request, 'text', part.text);
        for (const { text } of part.thinking ?? []) this.think('content', text);
      }
    if (delta.refusal) {
      this.draft.stop = 'refused';
      addDelta(this.draft, this.request, 'text', delta.refusal);
    }
    if (delta.reasoning_details) for (const detail of delta.reasoning_details) this.addDetail(detail);
    if (delta.tool_calls) for (const call of delta.tool_calls) this.addCall(call);
  }

  private think(field: ChatReplay['field'], text: string | undefined): void {
    this.replay.field = field;
    addDelta(this.draft, this.request, 'reasoning', text);
  }

  /** Readable details are streamed in fragments, and have to go back whole. */
  private addDetail(detail: Detail): void {
    this.replay.details ??= [];
    const last = this.replay.details.at(-1);
    const goesOn = last && last.type === detail.type && last.index === detail.index && !('data' in detail);
    if (!goesOn) this.replay.details.push(detail);
    else
      for (const [name, value] of Object.entries(detail))
        if (value) last[name] = name === 'text' || name === 'summary' ? `${last[name] ?? ''}${value}` : value;
  }

  /** The index may be missing or always 0, so a new id starts a new call, as does a name after whole arguments. */
  private addCall({ index, id, function: given, extra_content: extra }: CallDelta): void {
    const { calls } = this.draft;
    const args = given?.arguments ?? '';
    const json = typeof args === 'string' ? args : JSON.stringify(args);
    let call = this.byIndex.get(index);
    if (!call || (given?.name && startsAnother(call, id, json))) {
      call = { id: id ?? '', name: '', args: '' };
      calls.push(call);
      this.byIndex.set(index, call).set(undefined, call);
    }
    call.name ||= given?.name ?? '';
    call.args += json;
    if (!extra) return;
    this.replay.extras ??= [];
    this.replay.extras[calls.indexOf(call)] = extra;
  }

  private stop(reason: string): void {
    if (FAILED.test(reason)) throw new Failure('transient', `the reply ended with "${reason}"`);
    this.draft.stop = STOPS[reason] ?? this.draft.stop;
    this.state = 'complete';
  }

  private count(usage: Usage): void {
    const { prompt_tokens: input = 0, completion_tokens: output = 0, prompt_tokens_details: details } = usage;
    this.draft.tokens = {
      input,
      cacheRead: details?.cached_tokens ?? usage.prompt_cache_hit_tokens ?? usage.cached_tokens ?? 0,
      cacheWrite: details?.cache_write_tokens ?? 0,
      // Some servers count reasoning in the total alone.
      output: Math.max(output, (usage.total_tokens ?? 0) - input),
    };
    if (typeof usage.cost === 'number' && usage.cost > 0) this.draft.costUsd = usage.cost;
  }
}

function startsAnother(call: DraftCall, id: string | null | undefined, json: string): boolean {
  if (id && call.id && id !== call.id) return true;
  if (!json.startsWith('{')) return false;
  try {
    JSON.parse(call.args);
    return true;
  } catch {
    return false;
  }
}

import type {
  ContentBlock,
  RawContentBlockDelta,
  RawMessageDeltaEvent,
  RawMessageStreamEvent,
  Usage,
} from '@anthropic-ai/sdk/resources/messages';
import { addDelta, emptyDraft, type RawAnswer } from '../adapter.ts';
import { Failure, streamFailure } from '../calls/failure.ts';
import type { ModelRequest } from '../types.ts';
import type { StreamReader } from './format.ts';

type Block =
  | { type: 'thinking'; thinking: string; signature: string }
  | { type: 'redacted_thinking'; data: string }
  /** Text and calls are kept on the reply, so only their places are noted. */
  | { type: 'text'; length: number }
  | { type: 'tool_use' };

export interface AnthropicReplay {
  wire: 'anthropic';
  blocks: Block[];
}

export type AnthropicEvent = RawMessageStreamEvent | { type: 'error'; error: unknown };

type Counts = { [Name in keyof Usage]?: Usage[Name] | null };

const STOPS: Record<string, RawAnswer['stop']> = { max_tokens: 'limit', pause_turn: 'unfinished', refusal: 'refused' };

export class AnthropicReader implements StreamReader {
  state: StreamReader['state'] = 'open';
  private readonly request: Pick<ModelRequest, 'onDelta'>;
  readonly draft = emptyDraft();
  private readonly blocks: Block[] = [];
  /** The input with which each call's block opened, which stands if no more of it is streamed. */
  private readonly openingInputs: unknown[] = [];
  private uncached = 0;
  private stopReason = '';

  constructor(request: Pick<ModelRequest, 'onDelta'>) {
    this.request = request;
  }

  read(event: AnthropicEvent): void {
    if (event.type === 'content_block_delta') this.extend(event.delta);
    else if (event.type === 'content_block_start') this.open(event.content_block);
    // Its count of output is a placeholder.
    else if (event.type === 'message_start') this.count({ ...event.message.usage, output_tokens: null });
    else if (event.type === 'message_stop') this.state = 'closed';
    else if (event.type === 'error') throw streamFailure(event.error);
    else if (event.type === 'message_delta') {
      this.stopReason = event.delta.stop_reason ?? this.stopReason;
      this.count(event.usage);
      if (this.stopReason === 'refusal') this.noteRefusal(event.delta.stop_details);
    }
  }

  finish(): RawAnswer {
    const { draft, stopReason } = this;
    if (stopReason === 'model_context_window_exceeded')
      throw new Failure('overflow', 'the reply filled the context window');
    if (stopReason === 'schema_enforcement_failed') throw new Failure('transient', 'the reply did not fit its schema');
    draft.stop = STOPS[stopReason] ?? 'done';
    for (const [index, call] of draft.calls.entries()) call.args ||= JSON.stringify(this.openingInputs[index] ?? {});
    // Thinking that the output limit cut off has no signature, and would be refused.
    const blocks = this.blocks.filter(
      (block) => block.type !== 'thinking' || block.signature || draft.stop !== 'limit',
    );
    if (blocks.some(({ type }) => type.endsWith('thinking'))) draft.replay = { wire: 'anthropic', blocks };
    return draft;
  }

  private noteRefusal(details: RawMessageDeltaEvent['delta']['stop_details']): void {
    if (details?.type !== 'refusal') return;
    const reason = [details.explanation, details.category && `(${details.category})`].filter(Boolean).join(' ');
    if (reason) this.draft.notes = [`model-refused: ${reason}`];
  }

  private open(block: ContentBlock): void {
    if (block.type === 'redacted_thinking') this.blocks.push({ type: block.type, data: block.data });
    else if (block.type === 'thinking') {
      this.blocks.push({ type: block.type, thinking: '', signature: block.signature ?? '' });
      this.extend({ type: 'thinking_delta', thinking: block.thinking ?? '' });
    } else if (block.type === 'text') {
      this.blocks.push({ type: block.type, length: 0 });
      this.extend({ type: 'text_delta', text: block.text ?? '' });
    } else if (block.type === 'tool_use') {
      this.blocks.push({ type: block.type });
      this.draft.calls.push({ id: block.id, name: block.name, args: '' });
      this.openingInputs.push(block.input);
    }
  }

  private extend(delta: RawContentBlockDelta): void {
    const block = this.blocks.at(-1);
    const call = this.draft.calls.at(-1);
    if (delta.type === 'text_delta' && block?.type === 'text') {
      block.length += delta.text.length;
      addDelta(this.draft, this.request, 'text', delta.text);
    } else if (delta.type === 'thinking_delta' && block?.type === 'thinking') {
      block.thinking += delta.thinking;
      addDelta(this.draft, this.request, 'reasoning', delta.thinking);
    } else if (delta.type === 'signature_delta' && block?.type === 'thinking') block.signature = delta.signature;
    else if (delta.type === 'input_json_delta' && block?.type === 'tool_use' && call) call.args += delta.partial_json;
  }

  /** Counts are running totals, and null where they have not changed. */
  private count(usage: Counts | undefined): void {
    const { tokens } = this.draft;
    this.uncached = usage?.input_tokens ?? this.uncached;
    tokens.cacheRead = usage?.cache_read_input_tokens ?? tokens.cacheRead;
    tokens.cacheWrite = usage?.cache_creation_input_tokens ?? tokens.cacheWrite;
    tokens.output = usage?.output_tokens ?? tokens.output;
    tokens.input = this.uncached + tokens.cacheRead + tokens.cacheWrite;
  }
}

import type { Response, ResponseOutputItem, ResponseStreamEvent } from 'openai/resources/responses/responses';
import { addDelta, emptyDraft, type RawAnswer } from '../adapter.ts';
import { streamFailure } from '../calls/failure.ts';
import type { ModelRequest } from '../types.ts';
import type { StreamReader } from './format.ts';

/** Text and calls are kept on the reply, so only their places and ids are noted. */
type Item =
  | { type: 'reasoning' }
  | { type: 'message'; id?: string; phase?: string | null; length: number }
  | { type: 'function_call'; id?: string };

export interface ResponsesReplay {
  wire: 'responses';
  items: Item[];
}

export class ResponsesReader implements StreamReader {
  state: StreamReader['state'] = 'open';
  private readonly request: ModelRequest;
  readonly draft = emptyDraft();
  private output: ResponseOutputItem[] = [];

  constructor(request: ModelRequest) {
    this.request = request;
  }

  read(event: ResponseStreamEvent): void {
    switch (event.type) {
      case 'response.output_text.delta':
      case 'response.refusal.delta':
        addDelta(this.draft, this.request, 'text', event.delta);
        break;
      case 'response.function_call_arguments.delta':
        this.draft.calls[0] ??= { id: '', name: '', args: '' };
        this.draft.calls[0].args += event.delta;
        break;
      case 'response.reasoning_summary_text.delta':
      case 'response.reasoning_text.delta':
        addDelta(this.draft, this.request, 'reasoning', event.delta);
        break;
      case 'response.reasoning_summary_part.added':
        if (this.draft.reasoning) addDelta(this.draft, this.request, 'reasoning', '\n\n');
        break;
      case 'response.output_item.done':
        this.output[event.output_index] = event.item;
        break;
      case 'response.completed':
      case 'response.incomplete':
        this.close(event.response);
        break;
      case 'response.failed':
        throw streamFailure(event.response.error ?? 'the response failed');
      case 'error':
        throw streamFailure(event);
    }
  }

  finish(): RawAnswer {
    // The deltas only measure a reply that breaks off. The whole items take their place.
    this.draft.text = '';
    this.draft.calls = [];
    const items = this.output.flatMap((item) => this.take(item));
    // Reasoning is refused without the item that followed it.
    while (items.at(-1)?.type === 'reasoning') items.pop();
    if (items.some((item) => item.type === 'reasoning' || (item.type === 'message' && item.phase)))
      this.draft.replay = { wire: 'responses', items };
    return this.draft;
  }

  private close({ output = [], usage, status, incomplete_details: why }: Response): void {
    this.state = 'closed';
    this.output = Object.assign([], output, this.output);
    if (status === 'incomplete') this.draft.stop = why?.reason === 'content_filter' ? 'refused' : 'limit';
    const details: { cached_tokens?: number; cache_write_tokens?: number } = usage?.input_tokens_details ?? {};
    this.draft.tokens = {
      input: usage?.input_tokens ?? 0,
      cacheRead: details.cached_tokens ?? 0,
      cacheWrite: details.cache_write_tokens ?? 0,
      output: usage?.output_tokens ?? 0,
    };
  }

  private take(item: ResponseOutputItem): Item[] {
    const { draft } = this;
    // An id points at stored reasoning, and nothing is stored: without its sealed content it would be refused.
    if (item.type === 'reasoning') return item.encrypted_content ? [item] : [];
    const id = this.output.some((other) => other.type === 'reasoning' && !other.encrypted_content)
      ? undefined
      : item.id;
    if (item.type === 'function_call') {
      draft.calls.push({ id: item.call_id, name: item.name, args: item.arguments });
      return [{ type: item.type, id: id ?? undefined }];
    }
    if (item.type !== 'message') return [];
    if (item.content.some(({ type }) => type === 'refusal')) draft.stop = 'refused';
    const said = item.content.map((part) => (part.type === 'refusal' ? part.refusal : part.text)).join('');
    const text = draft.text && said ? `\n\n${said}` : said;
    draft.text += text;
    return text ? [{ type: item.type, id: id ?? undefined, phase: item.phase, length: text.length }] : [];
  }
}

import { prefixSignature } from './requests.ts';
import type { ModelCall, ScriptedError, ScriptedReply, TokenCounts, Wire } from './types.ts';

type Fields = Record<string, unknown>;

/** A reply as the events of a stream, and as one whole body. */
interface Written {
  events: Fields[];
  whole: Fields;
}

let serial = 0;
const nextId = (prefix: string): string => `${prefix}_${(++serial).toString(36).padStart(6, '0')}`;
const words = (text: string): string[] => text.match(/\S+\s*|\s+/g) ?? [];
const halves = (text: string): string[] => [text.slice(0, text.length >> 1), text.slice(text.length >> 1)];
const argsText = (args: unknown): string => (typeof args === 'string' ? args : JSON.stringify(args));

function anthropic(request: ModelCall, reply: ScriptedReply, usage: TokenCounts): Written {
  const { text, calls = [], thinking, truncated } = reply;
  const content: Fields[] = [];
  const events: Fields[] = [];
  const add = (block: Fields, opening: Fields, deltas: Fields[]): void => {
    const index = content.push(block) - 1;
    events.push({ type: 'content_block_start', index, content_block: { ...block, ...opening } });
    for (const delta of deltas) events.push({ type: 'content_block_delta', index, delta });
    events.push({ type: 'content_block_stop', index });
  };
  if (thinking !== undefined) {
    const signature = prefixSignature(request, request.turns.length);
    add({ type: 'thinking', thinking, signature }, { thinking: '', signature: '' }, [
      { type: 'thinking_delta', thinking },
      { type: 'signature_delta', signature },
    ]);
  }
  const textDeltas = words(text ?? '').map((word) => ({ type: 'text_delta', text: word }));
  if (text) add({ type: 'text', text }, { text: '' }, textDeltas);
  for (const [name, input] of calls) {
    const deltas = halves(argsText(input)).map((part) => ({ type: 'input_json_delta', partial_json: part }));
    add({ type: 'tool_use', id: nextId('toolu'), name, input }, { input: {} }, deltas);
  }
  const stop = { stop_reason: truncated ? 'max_tokens' : calls.length ? 'tool_use' : 'end_turn', stop_sequence: null };
  const counts = {
    input_tokens: usage.input - usage.cacheRead - usage.cacheWrite,
    cache_read_input_tokens: usage.cacheRead,
    cache_creation_input_tokens: usage.cacheWrite,
    output_tokens: usage.output,
  };
  const head = { id: nextId('msg'), type: 'message', role: 'assistant', model: request.model };
  const message = { ...head, content: [], stop_reason: null, usage: { ...counts, output_tokens: 1 } };
  events.unshift({ type: 'message_start', message }, { type: 'ping' });
  events.push({ type: 'message_delta', delta: stop, usage: { output_tokens: usage.output } }, { type: 'message_stop' });
  return { events, whole: { ...head, content, ...stop, usage: counts } };
}

function chat(request: ModelCall, reply: ScriptedReply, usage: TokenCounts): Written {
  const { text, calls = [], thinking, truncated, quirk } = reply;
  const head = { id: nextId('chatcmpl'), object: 'chat.completion.chunk', created: 1, model: request.model };
  const events: Fields[] = [];
  const send = (delta: Fields, finish_reason: string | null = null): number =>
    events.push({ ...head, choices: [{ index: 0, delta, finish_reason }] });
  const toolCalls = calls.map(([name, args], index) => ({
    id: nextId('call'),
    type: 'function',
    function: { name, arguments: quirk === 'object-args' ? args : argsText(args) },
    ...(index === 0 && reply.callFields),
  }));
  send({ role: 'assistant', content: '' });
  if (thinking) send({ reasoning_content: thinking });
  for (const word of words(text ?? '')) send({ content: word });
  for (const [index, call] of toolCalls.entries()) {
    if (quirk === 'no-index') send({ tool_calls: [call] });
    else if (quirk) send({ tool_calls: [{ index: quirk === 'index-zero' ? 0 : index, ...call }] });
    else {
      send({ tool_calls: [{ index, ...call, function: { name: call.function.name, arguments: '' } }] });
      for (const part of halves(argsText(call.function.arguments)))
        send({ tool_calls: [{ index, function: { arguments: part } }] });
    }
  }
  const finish_reason = truncated ? 'length' : calls.length && quirk !== 'no-index' ? 'tool_calls' : 'stop';
  send({}, finish_reason);
  const counts = {
    prompt_tokens: usage.input,
    completion_tokens: usage.output,
    total_tokens: usage.input + usage.output,
  };
  if (request.body.stream_options?.include_usage) events.push({ ...head, choices: [], usage: counts });
  const message = { role: 'assistant', content: text ?? null, ...(calls.length > 0 && { tool_calls: toolCalls }) };
  const choices = [{ index: 0, message, finish_reason }];
  return { events, whole: { ...head, object: 'chat.completion', choices, usage: counts } };
}

function responses(request: ModelCall, reply: ScriptedReply, usage: TokenCounts): Written {
  const { text, calls = [], thinking, truncated } = reply;
  const output: Fields[] = [];
  const events: Fields[] = [];
  const emit = (type: string, fields: Fields): number =>
    events.push({ type: `response.${type}`, sequence_number: events.length, ...fields });
  const add = (item: Fields, opening: Fields, stream?: (at: Fields) => void): void => {
    const at = { output_index: output.push(item) - 1 };
    emit('output_item.added', { ...at, item: { ...item, ...opening } });
    stream?.({ ...at, item_id: item.id });
    emit('output_item.done', { ...at, item });
  };
  const head = { id: nextId('resp'), object: 'response', created_at: 1, model: request.model, error: null };
  emit('created', { response: { ...head, status: 'in_progress', output: [] } });
  if (thinking !== undefined) {
    const item = { type: 'reasoning', id: nextId('rs'), summary: [], encrypted_content: nextId('sealed') };
    add(item, { encrypted_content: null });
  }
  if (text) {
    const part = { type: 'output_text', text, annotations: [] };
    const message = { type: 'message', id: nextId('msg'), role: 'assistant', status: 'completed', content: [part] };
    add(message, { status: 'in_progress', content: [] }, (at) => {
      const place = { ...at, content_index: 0 };
      emit('content_part.added', { ...place, part: { ...part, text: '' } });
      for (const word of words(text)) emit('output_text.delta', { ...place, delta: word });
      emit('output_text.done', { ...place, text });
      emit('content_part.done', { ...place, part });
    });
  }
  for (const [name, args] of calls) {
    const call = { name, arguments: argsText(args) };
    const item = { type: 'function_call', id: nextId('fc'), call_id: nextId('call'), ...call, status: 'completed' };
    add(item, { arguments: '', status: 'in_progress' }, (at) => {
      for (const part of halves(call.arguments)) emit('function_call_arguments.delta', { ...at, delta: part });
      emit('function_call_arguments.done', { ...at, ...call });
    });
  }
  const whole = {
    ...head,
    output,
    status: truncated ? 'incomplete' : 'completed',
    incomplete_details: truncated ? { reason: 'max_output_tokens' } : null,
    usage: {
      input_tokens: usage.input,
      input_tokens_details: { cached_tokens: usage.cacheRead, cache_write_tokens: usage.cacheWrite },
      output_tokens: usage.output,
      output_tokens_details: { reasoning_tokens: 0 },
      total_tokens: usage.input + usage.output,
    },
  };
  emit(whole.status, { response: whole });
  return { events, whole };
}

export const writers: Record<Wire, typeof anthropic> = { anthropic, chat, responses };

export function errorBody(wire: Wire, { type = 'invalid_request_error', code = null, message }: ScriptedError): Fields {
  if (wire !== 'anthropic') return { error: { type, code, message, param: null } };
  return { type: 'error', error: { type, message, ...(code && { details: { error_code: code } }) } };
}

/** An error that arrives after the stream has begun. */
export function errorEvent(wire: Wire, error: ScriptedError): Fields {
  if (wire === 'responses') return { type: 'error', code: error.code ?? null, message: error.message };
  return { ...errorBody(wire, { type: 'api_error', ...error }), ...(wire === 'chat' && { choices: [] }) };
}

import { createHash } from 'node:crypto';
import type { Reply, ToolCall } from '@cadre/protocol';
import { dataUrl, type Part, shownResult } from '../parts.ts';
import { outputSchema } from '../schemas/output-schema.ts';
import {
  type Call,
  NOTHING_SAID,
  replayOf,
  systemText,
  type Told,
  toldParts,
  toolsOf,
  type WireFormat,
} from './format.ts';
import { ResponsesReader, type ResponsesReplay } from './responses-reader.ts';

const MAX_CACHE_KEY = 64;

const shortKey = (key: string): string =>
  key.length > MAX_CACHE_KEY ? createHash('sha256').update(key).digest('hex') : key;

function fields(call: Call): object {
  const { request, facts, quirks } = call;
  const { model, effort, cacheKey } = request;
  const output = outputSchema(request.jsonSchema);
  const reasons = model.efforts.length > 0 && effort !== 'none';
  return {
    model: model.id,
    stream: true,
    store: false,
    // Sealed reasoning now comes unasked from OpenAI itself, but not from every gateway.
    include: reasons ? ['reasoning.encrypted_content'] : undefined,
    reasoning: effort ? { effort, summary: reasons && !quirks.noSummaries ? 'auto' : undefined } : undefined,
    max_output_tokens: facts.maxOutputTokens,
    prompt_cache_key: cacheKey && shortKey(cacheKey),
    text: output && { format: { type: 'json_schema', name: 'answer', ...output } },
    tools: toolsOf(call)?.map((tool) => ({ type: 'function', ...tool, strict: false })),
    instructions: systemText(request) || undefined,
  };
}

function inputPart(part: Part): object {
  if (part.kind === 'text') return { type: 'input_text', text: part.text };
  if (part.kind === 'image') return { type: 'input_image', image_url: dataUrl(part), detail: 'auto' };
  return { type: 'input_file', filename: part.name, file_data: dataUrl(part) };
}

function told(turns: Told): object[] {
  const outputs = turns.results.map((result) => {
    const { text, media } = shownResult(result);
    const output = media.length ? [inputPart({ kind: 'text', text }), ...media.map(inputPart)] : text;
    return { type: 'function_call_output', call_id: result.callId, output };
  });
  const content = toldParts(turns).map(inputPart);
  return content.length ? [...outputs, { role: 'user', content }] : outputs;
}

function functionCall({ id, name, args }: ToolCall): object {
  return { type: 'function_call', call_id: id, name, arguments: JSON.stringify(args) };
}

function reply(turn: Reply, call: Call): object[] {
  const calls = turn.calls.map(functionCall);
  let offset = 0;
  const items = (replayOf<ResponsesReplay>(turn, call, 'responses')?.items ?? []).flatMap((item): object[] => {
    if (item.type === 'reasoning') return [item];
    if (item.type === 'function_call') return calls.splice(0, 1).map((made) => ({ ...made, id: item.id }));
    const { length, ...message } = item;
    offset += length;
    const content = [{ type: 'output_text', text: turn.text.slice(offset - length, offset), annotations: [] }];
    return [{ ...message, role: 'assistant', status: 'completed', content }];
  });
  const rest = turn.text || turn.calls.length ? turn.text.slice(offset) : NOTHING_SAID;
  return [...items, ...(rest ? [{ role: 'assistant', content: rest }] : []), ...calls];
}

export const responses: WireFormat = {
  path: '/responses',
  historyField: 'input',
  fields,
  told,
  reply,
  reader: (request) => new ResponsesReader(request),
};

import type { Reply } from '@cadre/protocol';
import { apartFromResult, dataUrl, type Part, shownResult } from '../parts.ts';
import { outputSchema } from '../schemas/output-schema.ts';
import { ChatReader, type ChatReplay } from './chat-reader.ts';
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

function fields(call: Call): object {
  const { request, facts, quirks } = call;
  const { model, effort } = request;
  const output = quirks.structuredOutput && outputSchema(request.jsonSchema, !quirks.catalogue);
  const asksForCache = request.conversationId && quirks.cachesOnRequest?.test(model.id);
  return {
    model: model.id,
    stream: true,
    stream_options: quirks.noStreamOptions ? undefined : { include_usage: true },
    reasoning_effort: effort ?? undefined,
    max_tokens: facts.maxOutputTokens,
    cache_control: asksForCache ? { type: 'ephemeral' } : undefined,
    response_format: output && { type: 'json_schema', json_schema: { name: 'answer', ...output } },
    tools: toolsOf(call)?.map((tool) => ({ type: 'function', function: tool })),
  };
}

function opening({ request }: Call): object[] {
  const content = systemText(request);
  return content ? [{ role: 'system', content }] : [];
}

const wireId = (id: string, { quirks }: Call): string =>
  quirks.strictHistory
    ? id
        .replace(/[^a-z\d]/gi, '')
        .slice(-9)
        .padStart(9, '0')
    : id;

function contentPart(part: Part): object {
  if (part.kind === 'text') return { type: 'text', text: part.text };
  if (part.kind === 'image') return { type: 'image_url', image_url: { url: dataUrl(part) } };
  return { type: 'file', file: { filename: part.name, file_data: dataUrl(part) } };
}

/** Messages are joined into one, and into a string where they can be, as many chat templates demand. */
function told(turns: Told, call: Call): object[] {
  // A tool message holds only text, and nothing may come between two of them.
  const apart: Part[] = [];
  const results = turns.results.map((result, index) => {
    const { text, media } = shownResult(result);
    apart.push(...apartFromResult(media, index));
    return { role: 'tool', tool_call_id: wireId(result.callId, call), content: text || NOTHING_SAID };
  });
  const parts = [...apart, ...toldParts(turns)];
  if (!parts.length) return results;
  const isText = parts.every((part) => part.kind === 'text');
  const content = isText ? parts.map(({ text }) => text).join('\n\n') : parts.map(contentPart);
  const between = results.length && call.quirks.strictHistory ? [{ role: 'assistant', content: NOTHING_SAID }] : [];
  return [...results, ...between, { role: 'user', content }];
}

function reasoningFields(turn: Reply, call: Call, replay: ChatReplay | undefined): object {
  const { reasoning: rule } = call.quirks;
  if (rule === 'required') return { reasoning_content: (replay && turn.reasoning) || NOTHING_SAID };
  if (rule === 'refused' || !replay) return {};
  if (replay.details) return { reasoning_details: replay.details };
  if (replay.field !== 'content') return replay.field ? { [replay.field]: turn.reasoning } : {};
  const thinking = { type: 'thinking', thinking: [{ type: 'text', text: turn.reasoning }] };
  return { content: turn.text ? [thinking, { type: 'text', text: turn.text }] : [thinking] };
}

function reply(turn: Reply, call: Call): object[] {
  const replay = replayOf<ChatReplay>(turn, call, 'chat');
  const { foreignSignature } = call.quirks;
  const extras = replay?.extras ?? (foreignSignature ? [{ google: { thought_signature: foreignSignature } }] : []);
  const calls = turn.calls.map(({ id, name, args }, index) => ({
    id: wireId(id, call),
    type: 'function',
    function: { name, arguments: JSON.stringify(args) },
    extra_content: extras[index] ?? undefined,
  }));
  const said = calls.length
    ? { content: turn.text || null, tool_calls: calls }
    : { content: turn.text || NOTHING_SAID };
  return [{ role: 'assistant', ...said, ...reasoningFields(turn, call, replay) }];
}

export const chat: WireFormat = {
  path: '/chat/completions',
  historyField: 'messages',
  fields,
  opening,
  told,
  reply,
  reader: (request) => new ChatReader(request),
};

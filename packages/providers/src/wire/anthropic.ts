import type { Reply, ToolCall } from '@cadre/protocol';
import { knownModel } from '../models/known-models.ts';
import { apartFromResult, type Part, shownResult } from '../parts.ts';
import { outputSchema } from '../schemas/output-schema.ts';
import { AnthropicReader, type AnthropicReplay } from './anthropic-reader.ts';
import { type Call, NOTHING_SAID, replayOf, type Told, toldParts, toolsOf, type WireFormat } from './format.ts';

const MARK = { cache_control: { type: 'ephemeral' } };
const USUAL_MAX_TOKENS = 32_000;

const textBlocks = (text: string): object[] => (text.trim() ? [{ type: 'text', text }] : []);
const toolUse = ({ id, name, args }: ToolCall): object => ({ type: 'tool_use', id, name, input: args });

export function anthropicBlock(part: Part): object {
  if (part.kind === 'text') return { type: 'text', text: part.text };
  const source = { type: 'base64', media_type: part.mediaType, data: part.data };
  return { type: part.kind === 'image' ? 'image' : 'document', source };
}

/** Three of the four cache marks: the most shared part and the last two. A job's prompt is never read again. */
function systemBlocks({ request }: Call): object[] {
  const blocks = request.system.flatMap(textBlocks);
  if (!request.conversationId) return blocks;
  return blocks.map((block, index) => (index === 0 || index >= blocks.length - 2 ? { ...block, ...MARK } : block));
}

function thinkingOf({ request: { model, effort, conversationId } }: Call): object | undefined {
  if (effort === 'none') return { type: 'disabled' };
  const { adaptiveThinking, thinksUnasked } = knownModel('anthropic', model.id);
  const isShown = effort ? adaptiveThinking : thinksUnasked && conversationId;
  return isShown ? { type: 'adaptive', display: 'summarized' } : undefined;
}

function fields(call: Call): object {
  const { model, effort, jsonSchema } = call.request;
  const system = systemBlocks(call);
  const schema = outputSchema(jsonSchema)?.schema;
  const output = {
    ...(effort && effort !== 'none' && { effort }),
    ...(schema && { format: { type: 'json_schema', schema } }),
  };
  // Otherwise a long argument comes in one piece, after minutes of silence.
  const eager = model.id.includes('claude-') && !call.quirks.noEagerInput && { eager_input_streaming: true };
  const shareOfWindow = Math.ceil((model.contextWindow ?? Number.POSITIVE_INFINITY) / 4);
  return {
    model: model.id,
    stream: true,
    max_tokens: call.facts.maxOutputTokens ?? Math.min(USUAL_MAX_TOKENS, shareOfWindow),
    thinking: thinkingOf(call),
    output_config: Object.keys(output).length ? output : undefined,
    tools: toolsOf(call)?.map(({ parameters, ...tool }) => ({ ...tool, input_schema: parameters, ...eager })),
    system: system.length ? system : undefined,
  };
}

function told(turns: Told, call: Call, isLast: boolean): object[] {
  // A failed result may hold only text, so its media follow the results.
  const apart: Part[] = [];
  const results = turns.results.map((result, index) => {
    const { callId, isError } = result;
    const { text, media } = shownResult(result);
    if (isError) apart.push(...apartFromResult(media, index));
    const onlyText = text.trim() ? text : NOTHING_SAID;
    const content = media.length && !isError ? [...textBlocks(text), ...media.map(anthropicBlock)] : onlyText;
    return { type: 'tool_result', tool_use_id: callId, content, ...(isError && { is_error: true }) };
  });
  const content = [...results, ...[...apart, ...toldParts(turns)].map(anthropicBlock)];
  if (isLast && call.request.conversationId) content.push({ ...content.pop(), ...MARK });
  return [{ role: 'user', content }];
}

function reply(turn: Reply, call: Call): object[] {
  const calls = turn.calls.map(toolUse);
  let offset = 0;
  const content = (replayOf<AnthropicReplay>(turn, call, 'anthropic')?.blocks ?? []).flatMap((block) => {
    if (block.type === 'tool_use') return calls.splice(0, 1);
    if (block.type !== 'text') return [block];
    offset += block.length;
    return textBlocks(turn.text.slice(offset - block.length, offset));
  });
  const rest = turn.text.trim() || turn.calls.length ? turn.text.slice(offset) : NOTHING_SAID;
  return [{ role: 'assistant', content: [...content, ...textBlocks(rest), ...calls] }];
}

export const anthropic: WireFormat = {
  path: '/v1/messages',
  historyField: 'messages',
  fields,
  told,
  reply,
  reader: (request) => new AnthropicReader(request),
};

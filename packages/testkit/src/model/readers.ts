import type { CallTurn, Prompt, Wire, WireNode } from './types.ts';

type Content = WireNode['content'];

const BLOCK_TYPES = ['text', 'image', 'document', 'tool_use', 'tool_result', 'thinking', 'redacted_thinking'];

export const blocksOf = (content: Content): WireNode[] =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? []);

const textOf = (content: Content): string =>
  blocksOf(content)
    .flatMap((block) => block.text ?? [])
    .join('\n');

function mediaOf(content: Content): string[] {
  return blocksOf(content).flatMap((block) => {
    const { source, image_url: image, file = block } = block;
    const data = source?.data ?? (typeof image === 'string' ? image : image?.url) ?? file.file_data;
    return data?.replace(/^data:[^,]*,/, '') ?? mediaOf(block.content);
  });
}

const isInstruction = ({ role }: WireNode): boolean => role === 'system' || role === 'developer';

function turn(role: string | undefined, fields: Partial<CallTurn>): CallTurn {
  return {
    role: role === 'assistant' ? role : 'user',
    text: '',
    calls: [],
    results: [],
    media: [],
    thinking: [],
    ...fields,
  };
}

function replayedCall(id: string | undefined, call: WireNode, faults: string[]): CallTurn['calls'][number] {
  const named = { id: id ?? '', name: call.name ?? '' };
  try {
    return { ...named, args: JSON.parse(call.arguments as string) };
  } catch {
    faults.push('replayed tool call arguments are not JSON');
    return { ...named, args: {} };
  }
}

function readAnthropicTurn({ role, content }: WireNode, faults: string[]): CallTurn {
  const blocks = blocksOf(content);
  const of = (type: string): WireNode[] => blocks.filter((block) => block.type === type);
  if (!blocks.length || of('text').some(({ text }) => !text?.trim())) faults.push('empty message or blank text block');
  if (blocks.some(({ type }) => !BLOCK_TYPES.includes(type ?? ''))) faults.push('unknown content block type');
  if (blocks.findLastIndex(({ type }) => type === 'tool_result') >= of('tool_result').length)
    faults.push('tool_result blocks must come first');
  if (of('tool_use').some(({ id }) => !/^[\w-]+$/.test(id ?? ''))) faults.push('tool_use id has a forbidden character');
  if (of('tool_result').some((block) => block.is_error && mediaOf(block.content).length))
    faults.push('all content must be type `text` if `is_error` is true');
  return turn(role, {
    media: mediaOf(content),
    text: textOf(of('text')),
    calls: of('tool_use').map(({ id = '', name = '', input }) => ({ id, name, args: input })),
    results: of('tool_result').map((block) => ({ id: block.tool_use_id ?? '', text: textOf(block.content) })),
    thinking: of('thinking').map(({ signature }) => signature ?? ''),
  });
}

function readAnthropic(body: WireNode, faults: string[]): Prompt {
  if (!body.max_tokens) faults.push('max_tokens is required');
  for (const key of ['temperature', 'top_p', 'top_k']) if (key in body) faults.push(`${key} is not supported`);
  if (['any', 'tool'].includes(body.tool_choice?.type ?? '')) faults.push('forced tool_choice is not supported');
  if (JSON.stringify(body).split('"cache_control":{').length > 5) faults.push('more than 4 cache_control blocks');
  return {
    system: textOf(body.system),
    tools: (body.tools ?? []).map(({ name = '', input_schema }) => ({ name, schema: input_schema })),
    turns: (body.messages ?? []).map((message) => readAnthropicTurn(message, faults)),
    effort: body.output_config?.effort,
  };
}

function readChat(body: WireNode, faults: string[]): Prompt {
  const system: string[] = [];
  const turns: CallTurn[] = [];
  for (const message of body.messages ?? []) {
    const text = textOf(message.content);
    const media = mediaOf(message.content);
    if (media.length && message.role !== 'user') faults.push('only a user message may hold an image or a file');
    if (message.role === 'tool' && turns.at(-1)?.role === 'user' && !turns.at(-1)?.results.length)
      faults.push('a tool message must follow the calls, or another tool message');
    if (!turns.length && isInstruction(message)) system.push(text);
    else if (message.role === 'tool') turns.push(turn('user', { results: [{ id: message.tool_call_id ?? '', text }] }));
    else {
      const calls = (message.tool_calls ?? []).map((call) => replayedCall(call.id, call.function ?? {}, faults));
      const thinking = message.reasoning_content ? [message.reasoning_content] : [];
      turns.push(turn(message.role, { text, calls, thinking, media }));
    }
  }
  const tools = (body.tools ?? []).map((tool) => ({
    name: tool.function?.name ?? '',
    schema: tool.function?.parameters,
  }));
  return { system: system.join('\n'), tools, turns, effort: body.reasoning_effort };
}

function readResponsesItem(item: WireNode, faults: string[]): CallTurn {
  if (item.type === 'function_call') return turn('assistant', { calls: [replayedCall(item.call_id, item, faults)] });
  if (item.type === 'function_call_output')
    return turn('user', {
      results: [{ id: item.call_id ?? '', text: textOf(item.output) }],
      media: mediaOf(item.output),
    });
  if (item.type !== 'reasoning') return turn(item.role, { text: textOf(item.content), media: mediaOf(item.content) });
  const sealed = item.encrypted_content ?? '';
  if (!sealed.startsWith('sealed_')) faults.push('reasoning item replayed without its encrypted_content');
  return turn('assistant', { thinking: [sealed] });
}

function readResponses(body: WireNode, faults: string[]): Prompt {
  if (body.store !== false) faults.push('store must be false: conversations stay on this machine');
  const system = [body.instructions ?? ''];
  const turns: CallTurn[] = [];
  const items = typeof body.input === 'string' ? [{ role: 'user', content: body.input }] : (body.input as WireNode[]);
  for (const item of items) {
    if (!turns.length && isInstruction(item)) system.push(textOf(item.content));
    else turns.push(readResponsesItem(item, faults));
  }
  const tools = (body.tools ?? []).map(({ name = '', parameters }) => ({ name, schema: parameters }));
  return { system: system.join('\n').trim(), tools, turns, effort: body.reasoning?.effort };
}

/** Each reads a body of its wire format, and adds to `faults` what the real API would refuse. */
export const readers: Record<Wire, (body: WireNode, faults: string[]) => Prompt> = {
  anthropic: readAnthropic,
  chat: readChat,
  responses: readResponses,
};

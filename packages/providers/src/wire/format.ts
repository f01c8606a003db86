import type { Message, Reply, ToolResult } from '@cadre/protocol';
import type { PricedModel, RawAnswer } from '../adapter.ts';
import { type Part, partsOf } from '../parts.ts';
import type { Quirks } from '../presets.ts';
import { toolSchema } from '../schemas/tool-schema.ts';
import type { ModelRequest, ToolSpec, Turn } from '../types.ts';

/** A request with all that decides its wire form. */
export interface Call {
  request: ModelRequest;
  facts: PricedModel;
  quirks: Quirks;
  /** The replies that go without their reasoning, because the server has refused it. */
  plain: WeakSet<Turn>;
}

/** All that the model is told between two of its replies. */
export interface Told {
  results: ToolResult[];
  messages: Message[];
}

export interface StreamReader {
  /** Throws a `Failure` for an event that reports one. */
  read(event: never): void;
  /** `complete`: only usage may still come. `closed`: nothing will. */
  state: 'open' | 'complete' | 'closed';
  /** What has come so far. */
  readonly draft: RawAnswer;
  finish(): RawAnswer;
}

export interface WireFormat {
  path: string;
  /** The field of the body that lists the history. */
  historyField: string;
  /** The other fields. */
  fields(call: Call): object;
  /** The items that come before the history. */
  opening?(call: Call): object[];
  told(told: Told, call: Call, isLast: boolean): object[];
  reply(reply: Reply, call: Call): object[];
  reader(request: ModelRequest): StreamReader;
}

/** What stands in for a reply or a message with nothing in it, which providers refuse to be sent. */
export const NOTHING_SAID = '(empty)';

/** A reply's opaque part, if it may go back: to the provider that produced it, on the same wire. */
export function replayOf<Replay extends { wire: string }>(
  reply: Reply,
  call: Call,
  wire: Replay['wire'],
): Replay | undefined {
  const replay = reply.replay as Replay | undefined;
  const isOwn = reply.provider === call.request.model.provider && replay?.wire === wire;
  return isOwn && !call.plain.has(reply) ? replay : undefined;
}

/** The tools with schemas that the model's provider takes. Gemini is as strict behind a gateway. */
export function toolsOf({ request: { tools, model }, quirks }: Call): ToolSpec[] | undefined {
  const isPlain = quirks.plainSchemas || model.id.includes('gemini-');
  return tools.length
    ? tools.map((tool) => ({ ...tool, parameters: toolSchema(tool.parameters, isPlain) }))
    : undefined;
}

export const systemText = ({ system }: ModelRequest): string => system.filter((part) => part.trim()).join('\n\n');

/** The messages' parts, never none while there is a message. */
export function toldParts({ messages }: Told): Part[] {
  const parts = messages.flatMap((message) => partsOf(message));
  return parts.length || !messages.length ? parts : [{ kind: 'text', text: NOTHING_SAID }];
}

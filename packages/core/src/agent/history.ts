import type { Message, Reply, ToolResult } from '@cadre/protocol';
import type { Turn } from '@cadre/providers';
import type { Step } from './transcript.ts';

const NEVER_ANSWERED = 'Interrupted: the run ended before this call finished. It may have had part of its effect.';

const shown = new WeakMap<Message | Reply, Message | Reply>();

/** The same object each time, so that a provider can keep its encoding. */
function once<Kind extends Message | Reply>(turn: Kind, show: (turn: Kind) => Kind): Kind {
  if (!shown.has(turn)) shown.set(turn, show(turn));
  return shown.get(turn) as Kind;
}

function withContext(message: Message): Message {
  const { source, from, text, context = {} } = message;
  const sections = Object.entries(context).map(([name, content]) =>
    content.startsWith(`<${name}>`) ? content : `<${name}>\n${content}\n</${name}>`,
  );
  const label = source === 'user' ? '' : `[${source}${from ? ` from ${from}` : ''}] `;
  return { ...message, text: [...sections, label + text].join('\n') };
}

function withoutReasoning({ replay: _, reasoning: __, ...reply }: Reply): Reply {
  return reply;
}

/**
 * What the model is sent. Results follow their reply in the order of its calls, and every call has one.
 * Reasoning is bound to the prompt that it was produced under, so all of it up to the last change is left out for good.
 */
export function historyOf(steps: readonly Step[], prefix: string): Turn[] {
  const lastUnbound = steps.findLastIndex(({ reply }) => reply && reply.prefix !== prefix);
  return steps.flatMap((step, index): Turn[] => {
    if (step.message) return [once(step.message, withContext)];
    const results = step.reply.calls.map(({ id }): ToolResult => {
      if (!step.results.has(id))
        step.results.set(id, { kind: 'result', callId: id, text: NEVER_ANSWERED, isError: true });
      return step.results.get(id) as ToolResult;
    });
    return [index > lastUnbound ? step.reply : once(step.reply, withoutReasoning), ...results];
  });
}

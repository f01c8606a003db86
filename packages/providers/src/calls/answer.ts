import { isRecord, parseJson, type ToolCall, type Usage } from '@cadre/protocol';
import type { DraftCall, RawAnswer, Tokens } from '../adapter.ts';
import type { ModelAnswer, Turn } from '../types.ts';

/** Nine letters and digits are the one form that every provider accepts. */
const newCallId = (): string => Math.random().toString(36).slice(2, 11).padEnd(9, '0');

/** A provider's own id is kept when any wire would take it and it is too random to come again. */
const isLasting = (id: string): boolean => /^[\w-]{1,40}$/.test(id) && /[a-z\d]{16}/i.test(id);

/** A call with no arguments may come with nothing, or with null. */
function parseArgs(json: string): Record<string, unknown> | undefined {
  const args = parseJson(json.trim() || '{}');
  if (args === null) return {};
  return isRecord(args) ? args : undefined;
}

function checkCalls(drafts: DraftCall[], cutOff: boolean, history: readonly Turn[]): ToolCall[] {
  const calls: ToolCall[] = [];
  const isUsed = (id: string): boolean =>
    calls.some((call) => call.id === id) || history.some((turn) => turn.kind === 'result' && turn.callId === id);
  for (const draft of drafts) {
    const id = isLasting(draft.id) && !isUsed(draft.id) ? draft.id : newCallId();
    // A name that no wire would take back must not enter the history.
    const name =
      draft.name
        .trim()
        .replace(/[^\w-]/g, '_')
        .slice(0, 64) || 'unnamed';
    const truncated = cutOff && draft === drafts.at(-1);
    const args = truncated ? undefined : parseArgs(draft.args);
    calls.push(args ? { id, name, args } : { id, name, args: {}, broken: truncated ? 'truncated' : 'malformed' });
  }
  return calls;
}

export function usageOf({ input, cacheRead, output }: Tokens, costUsd: number): Usage {
  return { inputTokens: input, cachedInputTokens: cacheRead, outputTokens: output, costUsd };
}

export function toAnswer(draft: RawAnswer, history: readonly Turn[], costUsd: number): ModelAnswer {
  const { text, reasoning, stop, tokens, replay, notes } = draft;
  const refused = stop === 'refused';
  return {
    text,
    ...(reasoning && { reasoning }),
    calls: refused ? [] : checkCalls(draft.calls, stop === 'limit', history),
    stop: stop === 'limit' ? 'unfinished' : stop,
    usage: usageOf(tokens, costUsd),
    ...(replay !== undefined && !refused && { replay }),
    ...(notes?.length && { notes }),
  };
}

import type { Turn } from '../types.ts';
import type { Call } from './format.ts';

function sendPlain({ request, plain }: Call, applies: (turn: Turn) => boolean): boolean {
  const turns = request.history.filter((turn) => applies(turn) && !plain.has(turn));
  for (const turn of turns) plain.add(turn);
  return turns.length > 0;
}

const hasMedia = (turn: Turn): boolean =>
  turn.kind === 'message' && Boolean(turn.attachments?.some(({ mediaType }) => /^image\/|pdf$/i.test(mediaType)));

/** Whether media in the call's newest messages has had to be left out. */
export function droppedMedia({ request: { history }, plain }: Call): boolean {
  const newest = history.slice(history.findLastIndex(({ kind }) => kind === 'reply') + 1);
  return newest.some((turn) => plain.has(turn));
}

/**
 * Changes the call to do without what a server's refusal complains of, and says whether anything changed. Otherwise
 * one stale signature or unreadable image would fail every later request of its conversation.
 */
export function concede(call: Call, complaint: string): boolean {
  const { request, quirks } = call;
  if (/reasoning_content/.test(complaint) && !quirks.reasoning) {
    quirks.reasoning = /missing|must|requir|empty/i.test(complaint) ? 'required' : 'refused';
    return true;
  }
  if (/stream_options/.test(complaint) && !quirks.noStreamOptions) {
    quirks.noStreamOptions = true;
    return true;
  }
  if (/summar/i.test(complaint) && request.effort && !quirks.noSummaries) {
    quirks.noSummaries = true;
    return true;
  }
  if (/schema|format/i.test(complaint) && request.jsonSchema) {
    call.request = { ...request, jsonSchema: undefined };
    return true;
  }
  if (/image|vision|multi-?modal|pdf|\bdocument\b/i.test(complaint) && sendPlain(call, hasMedia)) return true;
  const isAboutReasoning = /signature|different conversation|encrypted.content|thinking|reasoning/i.test(complaint);
  return isAboutReasoning && sendPlain(call, (turn) => turn.kind === 'reply' && turn.replay !== undefined);
}

import type { Call } from './format.ts';

const ABOUT_TOOL_SCHEMA = /(invalid|json|input).schema|function.?declarations|function\.parameters/i;

function dropReasoning({ request, plain }: Call): boolean {
  const replies = request.history.filter((turn) => turn.kind === 'reply' && turn.replay && !plain.has(turn));
  for (const reply of replies) plain.add(reply);
  return replies.length > 0;
}

/**
 * Changes the call to do without what a server's refusal complains of, and says whether anything changed. Otherwise
 * one stale signature would fail every later request of its conversation.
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
  if (/eager_input_streaming/.test(complaint) && !quirks.noEagerInput) {
    quirks.noEagerInput = true;
    return true;
  }
  if (ABOUT_TOOL_SCHEMA.test(complaint) && request.tools.length > 0 && !quirks.plainSchemas) {
    quirks.plainSchemas = true;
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
  const isAboutReasoning = /signature|different conversation|encrypted.content|thinking|reasoning/i.test(complaint);
  return isAboutReasoning && dropReasoning(call);
}

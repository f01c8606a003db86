import type { ToolSpec } from '../types.ts';

/** The ways in which model families write a call, when it is all that the reply holds. */
const OPENS_WITH_CALL =
  /^(```\w*\s*)?(<tool_call>|<function[=_ ]|<invoke |\[TOOL_(CALLS|REQUEST)\]|<[|｜](python_tag|tool.call)|\[?\s*\{\s*"(name|type|tool|function)"\s*:[\s\S]*"(arguments|parameters)"\s*:)/;
const CLOSES_AS_CALL = /([}\]>]|```)$/;
const ENDS_WITH_CALL = /\n<(tool_call|function|function_calls|invoke)[>= ][\s\S]*<\/\1>$/;

/** Whether a reply is a tool call that the server failed to parse, and not prose that quotes one. */
export function isLeakedCall(reply: string, tools: ToolSpec[]): boolean {
  const text = reply.replace(/^\s*<think>[\s\S]*?<\/think>/, '').trim();
  if (!CLOSES_AS_CALL.test(text) || !(OPENS_WITH_CALL.test(text) || ENDS_WITH_CALL.test(text))) return false;
  return tools.some(({ name }) => text.includes(name));
}

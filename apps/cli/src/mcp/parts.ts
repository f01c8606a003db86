import type { CallToolResult } from '@modelcontextprotocol/server';
import * as z from 'zod';
import { MAX_CHARACTERS } from '../terminal/message.ts';

export const text = z.string().trim().min(1).max(MAX_CHARACTERS);
export const agentId = z
  .string()
  .max(200)
  .optional()
  .describe('A colleague’s id. Default: the first of list_colleagues.');
// Most clients give up on a call after a minute.
export const waitSeconds = z
  .number()
  .min(0)
  .max(3600)
  .default(45)
  .describe('How long to wait. The work goes on afterwards.');
export const READS = { readOnlyHint: true };

export function asResult(value: object): CallToolResult {
  return { content: [{ type: 'text', text: JSON.stringify(value, null, 2) }] };
}

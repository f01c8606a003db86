import { isRecord, messageOf } from '@cadre/protocol';
import stripJsonComments from 'strip-json-comments';
import { NONE_APPLIES } from '../files/findings.ts';
import type { Sources } from '../files/sources.ts';
import { type Complain, labelOf } from '../files/validate.ts';

export interface JsonFile {
  file: string;
  json: Record<string, unknown>;
  complain: Complain;
}

/** A file that is missing or broken is empty. */
export function readJson(file: string, sources: Sources, text = sources.text(file, 'warning') ?? ''): JsonFile {
  const complain: Complain = (path, message) =>
    sources.findings.warn(file, `${labelOf(path) || 'The file'} ${message}`);
  let json: unknown = {};
  try {
    if (text.trim()) json = JSON.parse(stripJsonComments(text, { trailingCommas: true }));
  } catch (error) {
    // The parser's own message quotes the file, which may hold keys.
    const position = /at position (\d+)/.exec(messageOf(error))?.[1];
    const line = position ? ` near line ${text.slice(0, Number(position)).split('\n').length}` : '';
    complain([], `is not valid JSON${line}, ${NONE_APPLIES}. Check its quotes, commas and brackets.`);
  }
  if (!isRecord(json)) complain([], `is not a JSON object, ${NONE_APPLIES}.`);
  return { file, json: mapOf(json), complain };
}

export function mapOf(value: unknown): Record<string, unknown> {
  return isRecord(value) ? value : {};
}

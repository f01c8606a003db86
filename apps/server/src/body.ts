import type { Context, MiddlewareHandler } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { refuse } from './failures.ts';

const MAX_MIB = 32;
const USUAL_MAX_VALUES = 20_000;

/** Counts without parsing: a parsed value takes a hundred times the room of its text. */
function hasTooManyValues(json: string, most: number): boolean {
  let values = 0;
  let isInString = false;
  for (let at = 0; at < json.length && values <= most; at += 1) {
    const character = json[at];
    if (character === '"') isInString = !isInString;
    else if (isInString) at += character === '\\' ? 1 : 0;
    else if (character === ',' || character === '[' || character === '{') values += 1;
  }
  return values > most;
}

const tooLarge = (c: Context, most: string): Response =>
  refuse(c, 413, 'invalid-input', `A body may hold at most ${most}.`);

export function limitedBody(maxValues = USUAL_MAX_VALUES): MiddlewareHandler[] {
  return [
    bodyLimit({ maxSize: MAX_MIB * 2 ** 20, onError: (c) => tooLarge(c, `${MAX_MIB} MiB`) }),
    async (c, next) => (hasTooManyValues(await c.req.text(), maxValues) ? tooLarge(c, `${maxValues} values`) : next()),
  ];
}

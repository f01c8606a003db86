import { isRecord } from '@cadre/protocol';
import type { Schema } from './schema.ts';

export interface OutputSchema {
  schema: Schema;
  /** Whether every property is required, as OpenAI's strict mode demands. */
  strict: boolean;
}

/**
 * The part of a schema that structured output accepts everywhere: no formats or defaults, closed objects, and no bound
 * but that a list is not empty. Nothing if it cannot be said that way, as with recursion, maps and values of any type.
 * With `boundsText` a text may not be empty either, which vendors refuse and local servers enforce.
 */
export function outputSchema(root: Schema | undefined, boundsText = false): OutputSchema | undefined {
  let possible = root?.type === 'object';
  let strict = true;
  const reduce = (node: unknown): Schema => {
    const {
      type,
      description,
      enum: choices,
      const: fixed,
      items,
      properties,
      required = [],
      ...rest
    } = node as Schema;
    const alternatives = (rest.anyOf ?? rest.oneOf) as unknown[] | undefined;
    if (alternatives) return { description, anyOf: alternatives.map(reduce) };
    const kept = { type, description, enum: fixed === undefined ? choices : [fixed] };
    const types = [type].flat();
    if (types.includes('array'))
      return { ...kept, items: reduce(items ?? {}), minItems: rest.minItems ? 1 : undefined };
    if (type === 'string' && boundsText && rest.minLength) return { ...kept, minLength: 1 };
    if (!type || (types.includes('object') && !properties)) possible = false;
    if (!isRecord(properties)) return kept;
    if (Object.keys(properties).length > (required as string[]).length) strict = false;
    const reduced = Object.fromEntries(Object.entries(properties).map(([name, value]) => [name, reduce(value)]));
    return { ...kept, properties: reduced, required, additionalProperties: false };
  };
  const schema = possible ? reduce(root) : {};
  return possible ? { schema, strict } : undefined;
}

import { listOf, mapChildren, merged, type Schema, targetOf } from './schema.ts';

/** References are written out, which can multiply a schema's size at each level. */
const MOST_NESTED_REFERENCES = 4;

const KEYWORDS_OF: Record<string, string[]> = {
  object: ['properties', 'required'],
  array: ['items', 'minItems', 'maxItems'],
  string: ['enum', 'minLength', 'maxLength'],
  number: ['minimum', 'maximum'],
  integer: ['minimum', 'maximum'],
  boolean: [],
};

function impliedType({ properties, items, enum: choices }: Schema): string {
  if (properties) return 'object';
  if (items) return 'array';
  const [choice] = listOf(choices);
  return typeof choice === 'number' || typeof choice === 'boolean' ? typeof choice : 'string';
}

/** Only the keywords of one type. Choices that are not text can only be described. */
function ofType(schema: Schema, type: string): Schema {
  const { description, enum: choices, properties = {}, required, items = { type: 'string' } } = schema;
  const isText = type === 'string' && listOf(choices).every((choice) => typeof choice === 'string' && choice);
  const named = choices && !isText ? `One of ${JSON.stringify(choices)}.` : undefined;
  const fitted: Schema = {
    ...schema,
    items,
    enum: isText ? choices : undefined,
    required: required && listOf(required).filter((name) => Object.hasOwn(properties as Schema, String(name))),
  };
  const kept = (KEYWORDS_OF[type] ?? []).map((keyword) => [keyword, fitted[keyword]]);
  return {
    type,
    description: [description, named].filter(Boolean).join(' ') || undefined,
    ...Object.fromEntries(kept),
  };
}

/** Without references and `allOf`. Where it would recur, a value is left as any of its type. */
function writtenOut(
  { $ref, allOf, $defs: _, definitions: _old, ...own }: Schema,
  root: Schema,
  above: Schema[],
): Schema {
  const target = targetOf($ref, root);
  const parts = listOf(allOf).map((part) => writtenOut(part as Schema, root, above));
  if (target) {
    const recurs = above.includes(target) || above.length > MOST_NESTED_REFERENCES;
    parts.push(recurs ? { type: target.type ?? 'object' } : writtenOut(target, root, [...above, target]));
  }
  return merged([...parts, mapChildren(own, (child) => writtenOut(child, root, above))]);
}

function reduced(given: Schema): Schema {
  const choices = 'const' in given ? [given.const] : given.enum && listOf(given.enum).filter((one) => one !== null);
  const { anyOf, oneOf, ...own }: Schema = { ...given, enum: choices };
  const alternatives = listOf(anyOf ?? oneOf).filter((one) => (one as Schema).type !== 'null');
  const types = [own.type].flat().filter((type) => Object.hasOwn(KEYWORDS_OF, String(type)));
  const forms = alternatives.length
    ? alternatives.map((one) => reduced(merged([{ ...own, enum: undefined }, one as Schema])))
    : (types.length ? types : [impliedType(own)]).map((type) => ofType(mapChildren(own, reduced), String(type)));
  return forms.length > 1 ? { anyOf: forms } : (forms[0] as Schema);
}

/** The part of a mended schema that Gemini takes: one type to a value, no references, few keywords. */
export function plainSchema(root: Schema): Schema {
  return reduced(writtenOut(root, root, [root]));
}

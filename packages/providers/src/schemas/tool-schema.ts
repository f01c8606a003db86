import { isDeepStrictEqual } from 'node:util';
import { isRecord } from '@cadre/protocol';
import { plainSchema } from './plain-schema.ts';
import { listOf, mapChildren, merged, type Schema, targetOf } from './schema.ts';

const mendedSchemas = new WeakMap<Schema, Schema>();
const plainSchemas = new WeakMap<Schema, Schema>();

/** Mends what older drafts and careless servers write, and every provider refuses. */
function mended(given: Schema, root: Schema): Schema {
  const schema = { ...given };
  if (Array.isArray(schema.items)) schema.items = schema.items.length ? { anyOf: schema.items } : {};
  if ([schema.type].flat().includes('array') && !isRecord(schema.items)) schema.items = {};
  if (!Array.isArray(schema.required)) delete schema.required;
  if ('properties' in schema && !isRecord(schema.properties)) schema.properties = {};
  if (!targetOf(schema.$ref, root)) delete schema.$ref;
  for (const bound of ['exclusiveMinimum', 'exclusiveMaximum'])
    if (typeof schema[bound] !== 'number') delete schema[bound];
  return mapChildren(schema, (child) => mended(child, root));
}

/** The properties of all the alternatives. One that they define differently may be any of its forms. */
function propertiesOfAny(alternatives: Schema[]): Schema {
  const forms = new Map<string, unknown[]>();
  for (const [name, form] of alternatives.flatMap(({ properties }) => Object.entries(properties ?? {}))) {
    const known = forms.get(name) ?? [];
    forms.set(name, known.some((other) => isDeepStrictEqual(other, form)) ? known : [...known, form]);
  }
  return Object.fromEntries([...forms].map(([name, anyOf]) => [name, anyOf.length > 1 ? { anyOf } : anyOf[0]]));
}

/** Providers want one object at the top, with no reference, alternatives or conditions. */
function asOneObject(given: Schema, root: Schema, above: Schema[] = []): Schema {
  if (above.includes(given)) return {};
  const { $schema: _, $ref, oneOf, anyOf, allOf, enum: _enum, const: _const, not: _not, ...own } = given;
  const flattened = (nodes: unknown[]): Schema[] =>
    nodes.filter(isRecord).map((node) => asOneObject(node, root, [...above, given]));
  const properties = propertiesOfAny(flattened([...listOf(oneOf), ...listOf(anyOf)]));
  const parts = flattened([targetOf($ref, root), ...listOf(allOf)]);
  return { ...own, ...merged([{ properties }, ...parts, own]), type: 'object' };
}

/** A tool's schema as a provider takes it. The tool itself still checks its arguments against the original. */
export function toolSchema(parameters: Schema, isPlain = false): Schema {
  const known = isPlain ? plainSchemas : mendedSchemas;
  const schema = known.get(parameters) ?? (isPlain ? plainSchema(toolSchema(parameters)) : mendedTop(parameters));
  known.set(parameters, schema);
  return schema;
}

function mendedTop(parameters: Schema): Schema {
  const top = asOneObject(parameters, parameters);
  return mended(top, top);
}

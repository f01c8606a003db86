import { unescape as unquote } from 'node:querystring';
import { isRecord } from '@cadre/protocol';

export type Schema = Record<string, unknown>;

export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

const CHILD = ['items', 'additionalProperties', 'not', 'if', 'then', 'else', 'contains', 'propertyNames'];
const CHILD_LISTS = ['anyOf', 'oneOf', 'allOf', 'prefixItems'];
const CHILD_MAPS = ['properties', 'patternProperties', '$defs', 'definitions'];

/** A copy with each schema directly below it changed. Values such as defaults are not schemas, and stay. */
export function mapChildren(schema: Schema, change: (child: Schema) => Schema): Schema {
  const changed = (child: unknown): Schema => change(isRecord(child) ? child : {});
  const entries = Object.entries(schema).map(([keyword, value]) => {
    if (CHILD_LISTS.includes(keyword)) return [keyword, listOf(value).map(changed)];
    if (!isRecord(value)) return [keyword, value];
    if (!CHILD_MAPS.includes(keyword)) return [keyword, CHILD.includes(keyword) ? change(value) : value];
    return [keyword, Object.fromEntries(Object.entries(value).map(([name, child]) => [name, changed(child)]))];
  });
  return Object.fromEntries(entries);
}

/** What a `$ref` points to. Nothing for one that dangles or leads to another document. */
export function targetOf(reference: unknown, root: Schema): Schema | undefined {
  if (typeof reference !== 'string') return undefined;
  const [start, ...path] = reference.split('/');
  const target = path.reduce<unknown>(
    (node, step) => (node as Schema | undefined)?.[unquote(step).replaceAll('~1', '/').replaceAll('~0', '~')],
    root,
  );
  return start === '#' && isRecord(target) ? target : undefined;
}

/** One schema that has the properties of all the parts. Of other keywords, the last part's hold. */
export function merged(parts: Schema[]): Schema {
  const whole: Schema = Object.assign({}, ...parts);
  if (whole.properties) whole.properties = Object.assign({}, ...parts.map(({ properties }) => properties));
  if (whole.required) whole.required = [...new Set(parts.flatMap(({ required }) => listOf(required)))];
  return whole;
}

import { ownName, parseJson, type ToolCall } from '@cadre/protocol';

type Args = ToolCall['args'];

/** As much of a JSON schema as says what a value should be. */
export interface Shape {
  type?: unknown;
  properties?: Record<string, Shape>;
  items?: Shape;
}

/** Labels for a person who watches, and grep's wish for the line numbers that it always gets. */
const WITHOUT_EFFECT = ['description', 'justification', 'n'];

/** A number, a boolean or a list may come as the string that spells it. */
function typed(value: unknown, { type }: Shape): unknown {
  if (typeof value === 'number' && type === 'string') return String(value);
  if (typeof value !== 'string' || type === undefined || type === 'string') return value;
  const parsed = parseJson(type === 'boolean' ? value.toLowerCase() : value);
  return parsed === undefined ? value : parsed;
}

/** The value under the shape's own names and types. The names that it has no use for are added to `unknown`. */
export function understood(given: unknown, shape: Shape, unknown: string[]): unknown {
  const value = typed(given, shape);
  const { items, properties } = shape;
  if (items && Array.isArray(value)) return value.map((item) => understood(item, items, unknown));
  if (!properties || typeof value !== 'object' || value === null) return value;
  const args: Args = {};
  // Models often send null for an argument that they mean to leave out.
  for (const [key, each] of Object.entries(value).filter(([, each]) => each !== null)) {
    const name = Object.hasOwn(properties, key) ? key : ownName(key, Object.keys(properties));
    if (name && (name === key || !(name in args))) args[name] = understood(each, properties[name] ?? {}, unknown);
    else if (!ownName(key, WITHOUT_EFFECT)) unknown.push(key);
  }
  return args;
}

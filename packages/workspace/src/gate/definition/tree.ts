import { isRecord } from '@cadre/protocol';

export type Table = Record<string, unknown>;

export function valueAt(tree: unknown, path: string[]): unknown {
  return path.reduce((node, key) => (isRecord(node) && Object.hasOwn(node, key) ? node[key] : undefined), tree);
}

export function listAt(tree: unknown, path: string[]): string[] {
  const value = valueAt(tree, path);
  return Array.isArray(value) ? value.filter((item) => typeof item === 'string') : [];
}

/** Undefined removes the entry. */
export function setAt(table: Table, [key = '', ...deeper]: string[], value: unknown): void {
  const child = table[key];
  if (deeper.length > 0) {
    const inner = isRecord(child) ? child : {};
    table[key] = inner;
    setAt(inner, deeper, value);
  } else if (value === undefined) delete table[key];
  else table[key] = value;
}

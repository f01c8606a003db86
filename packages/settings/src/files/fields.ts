import { isRecord } from '@cadre/protocol';
import * as z from 'zod';
import { suggest } from './nearest.ts';

const BOOLEANS = new Map([
  ...['true', 'yes', 'on', '1'].map((word) => [word, true] as const),
  ...['false', 'no', 'off', '0'].map((word) => [word, false] as const),
]);

export function booleanOf(value: unknown): unknown {
  return typeof value === 'string' ? (BOOLEANS.get(value.toLowerCase()) ?? value) : value;
}

export const flag = once((): z.ZodType<boolean> => z.preprocess(booleanOf, z.boolean()));

export function numeric(schema: z.ZodNumber): z.ZodType<number> {
  const isNumeral = (value: unknown): value is string =>
    typeof value === 'string' && /^[+-]?(\d+(_\d+)*(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(value);
  return z.preprocess((value) => (isNumeral(value) ? Number(value.replaceAll('_', '')) : value), schema);
}

export function count(least: number): z.ZodType<number> {
  return numeric(z.int().min(least));
}

/** Text that says something. */
export const words = once((): z.ZodString => z.string().trim().min(1));

/** One of `values`, in any letter case. */
export function choice<const Values extends readonly string[]>(values: Values): z.ZodType<Values[number]> {
  const spell = (value: unknown): unknown =>
    typeof value === 'string'
      ? (values.find((one) => one.toLowerCase() === value.trim().toLowerCase()) ?? value)
      : value;
  return z.preprocess(spell, z.enum(values));
}

/** A map with known keys only. `null` counts as left out, unless the field gives it a meaning. */
export function section<Shape extends z.ZodRawShape>(
  shape: Shape,
  explain: (key: string) => string = (key) => explainUnknownKey(key, shape),
): z.ZodType<z.output<z.ZodObject<Shape>>> {
  const tidy = ([key, value]: [string, unknown]): [string, unknown] => [
    key,
    value === null && !(shape[key] instanceof z.ZodNullable) ? undefined : value,
  ];
  return z.preprocess(
    (value) => (isRecord(value) ? Object.fromEntries(Object.entries(value).map(tidy)) : value),
    z.strictObject(shape, {
      // One line for each key, so that each can be given its place in the file.
      error: (issue) => (issue.code === 'unrecognized_keys' ? issue.keys.map(explain).join('\n') : undefined),
    }),
  );
}

export function explainUnknownKey(key: string, shape: z.ZodRawShape): string {
  if (/[\s:]/.test(key))
    return 'is not a known key. Put a space after ":", or quotes around a line that is meant as text.';
  const parent = Object.keys(shape).find((name) => Object.hasOwn(shapeOf(shape[name]), key));
  return `is not a known key. ${parent ? `Indent it under "${parent}".` : suggest(key, Object.keys(shape))}`;
}

function shapeOf(schema: unknown): z.ZodRawShape {
  if (schema instanceof z.ZodOptional) return shapeOf(schema.unwrap());
  if (schema instanceof z.ZodPipe) return shapeOf(schema.out);
  return schema instanceof z.ZodObject ? schema.shape : {};
}

/** Builds a schema on first use, since start-up should not pay for those that it does not need. */
export function once<Value>(build: () => Value): () => Value {
  let value: Value | undefined;
  return () => {
    value ??= build();
    return value;
  };
}

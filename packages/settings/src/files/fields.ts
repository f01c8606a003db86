import * as z from 'zod';

/** A field whose input is tidied before it is checked. Its JSON Schema stays that of the tidy form. */
type Tidied<Schema extends z.ZodType> = z.ZodType<z.output<Schema>>;

const BOOLEANS = new Map([
  ...['true', 'yes', 'on', '1'].map((word) => [word, true] as const),
  ...['false', 'no', 'off', '0'].map((word) => [word, false] as const),
]);

export function isMap(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export function booleanOf(value: unknown): unknown {
  return typeof value === 'string' ? (BOOLEANS.get(value.toLowerCase()) ?? value) : value;
}

export function flag(): z.ZodType<boolean> {
  return z.preprocess(booleanOf, z.boolean());
}

export function numeric(schema: z.ZodNumber): z.ZodType<number> {
  const isNumeral = (value: unknown): value is string =>
    typeof value === 'string' && /^[+-]?(\d+(_\d+)*(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i.test(value);
  return z.preprocess((value) => (isNumeral(value) ? Number(value.replaceAll('_', '')) : value), schema);
}

export function count(least: number): z.ZodType<number> {
  return numeric(z.int().min(least));
}

/** Text that says something. */
export function words(): z.ZodString {
  return z.string().trim().min(1);
}

/** One of `values`, in any letter case. */
export function choice<const Values extends readonly string[]>(values: Values): z.ZodType<Values[number]> {
  const spell = (value: unknown): unknown =>
    typeof value === 'string'
      ? (values.find((one) => one.toLowerCase() === value.trim().toLowerCase()) ?? value)
      : value;
  return z.preprocess(spell, z.enum(values));
}

/** A map with known keys only. `null` counts as left out, unless the field gives it a meaning. */
export function section<Shape extends z.ZodRawShape>(shape: Shape): Tidied<z.ZodObject<Shape, z.core.$strict>> {
  const tidy = ([key, value]: [string, unknown]): [string, unknown] => [
    key,
    value === null && !(shape[key] instanceof z.ZodNullable) ? undefined : value,
  ];
  return z.preprocess(
    (value) => (isMap(value) ? Object.fromEntries(Object.entries(value).map(tidy)) : value),
    z.strictObject(shape),
  );
}

/** Builds a schema on first use, since start-up should not pay for those that it does not need. */
export function once<Value>(build: () => Value): () => Value {
  let value: Value | undefined;
  return () => {
    value ??= build();
    return value;
  };
}

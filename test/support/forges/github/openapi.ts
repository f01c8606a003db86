import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import addFormats from 'ajv-formats';

interface Schema {
  $ref?: string;
  type?: string;
  format?: string;
  enum?: unknown[];
  required?: string[];
  properties?: Record<string, Schema>;
  items?: Schema;
  allOf?: Schema[];
  anyOf?: Schema[];
  oneOf?: Schema[];
}

interface Operation {
  method: string;
  path: string;
  parameters: Schema;
  body: Schema | null;
  answers: Record<string, Schema | null>;
}

const { operations, schemas }: { operations: Record<string, Operation>; schemas: Record<string, Schema> } = JSON.parse(
  readFileSync(new URL('openapi.json', import.meta.url), 'utf8'),
);

/** Any route can give these, though few say so. */
const GENERAL_FAILURES = [401, 403, 404, 429, 500, 502, 503];
const BLANKS: Record<string, unknown> = {
  'date-time': '2020-01-01T00:00:00Z',
  uri: 'https://example.com/',
  email: 'someone@example.com',
  string: '',
  integer: 0,
  number: 0,
  boolean: false,
  array: [],
};

const options = { strict: false, inlineRefs: false, validateSchema: false, code: { optimize: false } };
const json = addFormats(new Ajv({ ...options, schemas, formats: { 'repo.nwo': true } }));
const inAddresses = addFormats(new Ajv({ ...options, coerceTypes: true }));

function hold(ajv: Ajv, schema: Schema, value: unknown, what: string) {
  if (!ajv.validate(schema, value)) assert.fail(`${what} is not as GitHub describes it: ${ajv.errorsText()}`);
}

/** The operation that a request is, with its parameters. Throws unless GitHub's document allows it. */
export function recognise(method: string, path: string, query: URLSearchParams, body: unknown) {
  for (const [id, operation] of Object.entries(operations)) {
    const pattern = operation.path.replace(/\{(\w+)\}/g, (_, name) => `(?<${name}>${name === 'ref' ? '.+' : '[^/]+'})`);
    const match = operation.method === method && new RegExp(`^${pattern}$`).exec(path);
    if (!match) continue;
    const inPath = Object.entries(match.groups ?? {}).map(([name, value]) => [name, decodeURIComponent(value)]);
    const parameters = Object.fromEntries([...inPath, ...query]);
    hold(inAddresses, operation.parameters, parameters, `A parameter of ${id}`);
    if (operation.body) hold(json, operation.body, complete(operation.body, body, id, false), `The body of ${id}`);
    return { id, parameters };
  }
  return assert.fail(`GitHub has no ${method} ${path}, or the extract lacks it.`);
}

/** A whole answer, with blanks for what was not given. Throws unless GitHub's document allows it. */
export function answerTo(id: string, status: number, given: unknown) {
  const described = operations[id]?.answers[status];
  if (described === null) return undefined;
  const schema = described ?? (GENERAL_FAILURES.includes(status) ? schemas['basic-error'] : undefined);
  assert.ok(schema, `${id} never answers ${status}.`);
  const answer = complete(schema, given, id, true);
  hold(json, schema, answer, `The answer to ${id}`);
  return answer;
}

/** The schemas allow fields that they do not name, so invented ones are refused here. */
function complete(schema: Schema, given: unknown, where: string, fills: boolean): unknown {
  const choices = schema.anyOf ?? schema.oneOf ?? schema.allOf;
  if (given === null || (given === undefined && choices?.some(({ type }) => type === 'null'))) return null;
  const meant = schema.$ref ? schemas[schema.$ref] : choices && choiceFor(given, choices);
  if (meant) return complete(meant, given, where, fills);
  if (Array.isArray(given)) return given.map((item) => complete(schema.items ?? {}, item, where, fills));
  if (schema.type !== 'object')
    return given ?? schema.enum?.[0] ?? BLANKS[schema.format ?? ''] ?? BLANKS[schema.type ?? ''];
  const fields = Object.fromEntries(Object.entries(given ?? {}).filter(([, value]) => value !== undefined));
  const names = new Set([...Object.keys(fields), ...((fills && schema.required) || [])]);
  return Object.fromEntries(
    [...names].map((name) => {
      const field = schema.properties?.[name] ?? assert.fail(`GitHub has no field ${where}.${name}.`);
      return [name, complete(field, fields[name], `${where}.${name}`, fills)];
    }),
  );
}

/** The first that names every field given, such as the right kind of an issue's event. */
function choiceFor(given: unknown, choices: Schema[]) {
  const fields = typeof given === 'object' ? Object.keys(given ?? {}) : [];
  const fits = (choice: Schema) => fields.every((name) => (schemas[choice.$ref ?? ''] ?? choice).properties?.[name]);
  return choices.find(fits) ?? choices[0];
}

import fc from 'fast-check';
import { expect, it } from 'vitest';
import { startHarness } from '../testing/harness.ts';
import { toolSchema } from './tool-schema.ts';

const node = { type: 'object', properties: { next: { $ref: '#/$defs/node' } }, additionalProperties: false };
const parameters = {
  $ref: '#/$defs/base',
  $defs: { node, base: { properties: { tree: { $ref: '#/$defs/node' } }, required: ['tree', 'missing'] } },
  oneOf: [{ properties: { verb: { const: 'add' } } }, { properties: { verb: { const: 'drop' } }, required: ['verb'] }],
  properties: {
    labels: { type: ['array', 'null'], required: true, default: { type: 'array' } },
    pair: { type: 'array', items: [{ type: 'string', format: 'uri' }, { type: 'number' }] },
    level: { enum: [1, 2], exclusiveMinimum: true },
    lost: { $ref: 'other.json', description: 'Lost.' },
  },
};

it('mends what every provider refuses, and keeps the rest', () => {
  expect(toolSchema(parameters)).toEqual({
    type: 'object',
    $defs: parameters.$defs,
    required: ['tree', 'missing'],
    properties: {
      verb: { anyOf: [{ const: 'add' }, { const: 'drop' }] },
      tree: { $ref: '#/$defs/node' },
      labels: { type: ['array', 'null'], items: {}, default: { type: 'array' } },
      pair: { type: 'array', items: { anyOf: parameters.properties.pair.items } },
      level: { enum: [1, 2] },
      lost: { description: 'Lost.' },
    },
  });
});

it('gives plain schemas to Gemini, and to any server that has refused one', async () => {
  const refusal = { status: 400, error: { message: "Invalid schema for function 'plant'" } };
  const { talk, requests } = await startHarness([{ text: 'Hi' }, refusal], { providers: () => ({ gemini: {} }) });
  for (const id of ['gemini', 'oai'])
    await talk().step(id, { tools: [{ name: 'plant', description: '', parameters }] });
  const plain = {
    type: 'object',
    required: ['tree'],
    properties: {
      verb: { anyOf: ['add', 'drop'].map((verb) => ({ type: 'string', enum: [verb] })) },
      tree: { type: 'object', properties: { next: { type: 'object' } } },
      labels: { type: 'array', items: { type: 'string' } },
      pair: { type: 'array', items: { anyOf: [{ type: 'string' }, { type: 'number' }] } },
      level: { type: 'number', description: 'One of [1,2].' },
      lost: { type: 'string', description: 'Lost.' },
    },
  };
  expect(requests.map(({ tools }) => tools[0].schema)).toEqual([plain, toolSchema(parameters), plain]);
});

it('makes an object of any nonsense', () => {
  const keyword = fc.constantFrom(
    ...'type properties items anyOf oneOf allOf $ref $defs enum const required'.split(' '),
  );
  const { schema } = fc.letrec((tie) => ({
    schema: fc.dictionary(keyword, tie('value'), { maxKeys: 4, noNullPrototype: true }),
    value: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom(null, true, 1, '#', '#/$defs', '#/properties/items', 'array', 'object', 'null'),
      tie('schema'),
      fc.array(tie('value'), { maxLength: 3 }),
    ),
  }));
  const isObject = (given, isPlain) => toolSchema(given, isPlain).type === 'object';
  fc.assert(fc.property(schema, fc.boolean(), isObject), { seed: 3, numRuns: 2000 });
});

import assert from 'node:assert/strict';
import type { Task } from '../task.ts';
import { TAPE, testedByTape } from './tape.ts';

const BEHAVIOUR = `const { deepEqual, equal } = require('node:assert/strict');
const { parse, stringify } = require('./');
const [on, digits] = [{ parseBooleans: true }, { numericBooleans: true, encode: false }];
deepEqual(parse('a=true&b[c]=false&d[]=true&d[]=x', on), { a: true, b: { c: false }, d: [true, 'x'] });
deepEqual(parse('true=TRUE&a=1&b=', on), { true: 'TRUE', a: '1', b: '' });
deepEqual(parse('a=true,false,x', { ...on, comma: true }), { a: [true, false, 'x'] });
deepEqual(parse('a=true'), { a: 'true' });
equal(stringify({ a: true, b: { c: false }, d: [true], e: 'true' }, digits), 'a=1&b[c]=0&d[0]=1&e=true');
equal(stringify({ a: [true, false] }, { ...digits, arrayFormat: 'comma' }), 'a=1,0');
equal(stringify({ a: true }), 'a=true');`;

export const FEATURE: Task = {
  name: 'feature',
  package: { client: 'npm', name: 'qs', version: '6.13.0' },
  setUp: testedByTape(
    ...['es-value-fixtures@1.4.2', 'for-each@0.3.3', 'has-override-mistake@1.0.1', 'has-property-descriptors@1.0.2'],
    ...['has-symbols@1.0.3', 'iconv-lite@0.5.1', 'mock-property@1.0.3', 'object-inspect@1.13.2', 'safer-buffer@2.1.2'],
  ),
  gate: 'npm test',
  message: `Add support for booleans, with one specialist on each half, in parallel. \
parse() gets the option parseBooleans, which turns the values "true" and "false", spelt exactly so, into booleans. \
stringify() gets numericBooleans, which writes booleans as 1 and 0. Both are off by default, and both work at any \
depth and in arrays, comma-separated ones too. Each needs a section in the README. Leave dist/ alone.`,
  writers: { least: 2, most: 4 },
  restored: ['test'],
  async check({ result }) {
    await result.run('node -', BEHAVIOUR);
    await result.run(TAPE);
    for (const option of ['parseBooleans', 'numericBooleans'])
      assert.ok(result.read('README.md').includes(option), `The README lacks ${option}`);
  },
  solution: {
    parts: [
      {
        files: {
          'lib/booleans.js': `exports.mapLeaves = function mapLeaves(value, change) {
    if (Array.isArray(value)) return value.map((item) => mapLeaves(item, change));
    if (Object.prototype.toString.call(value) !== '[object Object]') return change(value);
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, mapLeaves(item, change)]));
};
`,
        },
        command: `cat >> lib/index.js <<'END'
const { mapLeaves } = require('./booleans');
const toBoolean = (value) => (value === 'true' || value === 'false' ? value === 'true' : value);
const toDigit = (value) => (typeof value === 'boolean' ? Number(value) : value);
module.exports.parse = (text, options) =>
    options?.parseBooleans ? mapLeaves(parse(text, options), toBoolean) : parse(text, options);
module.exports.stringify = (value, options) =>
    stringify(options?.numericBooleans ? mapLeaves(value, toDigit) : value, options);
END
echo 'Booleans are read with parseBooleans, and written as digits with numericBooleans.' >> README.md`,
      },
    ],
  },
};

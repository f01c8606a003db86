import fc from 'fast-check';
import { expect, test } from 'vitest';
import { PlainHeaders } from './plain-headers.ts';

const name = fc.constantFrom('x-a', 'X-A', 'Accept', 'constructor');
const value = fc.constantFrom('', 'a', ' padded\t', 'key\n', 'a, b', 'é');
const step = fc.tuple(fc.constantFrom('set', 'append', 'delete', 'get', 'has'), name, value);

test("it answers as Node's own do", () => {
  fc.assert(
    fc.property(fc.array(fc.tuple(name, value)), fc.array(step), (first, steps) => {
      const [plain, real] = [new PlainHeaders(first), new Headers(first)];
      for (const [method, ...args] of steps) expect(plain[method](...args)).toBe(real[method](...args));
      expect(Object.fromEntries(plain)).toEqual(Object.fromEntries(real));
    }),
    { seed: 1 },
  );
});

test('it knows real ones, and refuses a value that would begin another header', () => {
  expect([new Headers(), {}].map((each) => each instanceof PlainHeaders)).toEqual([true, false]);
  expect([...new PlainHeaders(new Headers({ A: 'b' }))]).toEqual([['a', 'b']]);
  expect(() => new PlainHeaders({ a: 'b\r\nc: d' })).toThrow(/Invalid character/);
});

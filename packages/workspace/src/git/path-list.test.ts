import fc from 'fast-check';
import { expect, test } from 'vitest';
import { encodeName } from '../disk/encoding.ts';
import { PathList } from './path-list.ts';

const part = fc.constantFrom('a', 'b/', 'a.rs', '\n', 'é', '😀', '\uffee', 'long'.repeat(200));
const path = fc.array(part, { minLength: 1, maxLength: 3 }).map((parts) => parts.join(''));
const paths = fc.uniqueArray(path, { maxLength: 40, size: 'max' });
const inOrder = (some) => [...new Set<string>(some)].sort((a, b) => encodeName(a).compare(encodeName(b)));
const listOf = (some) => new PathList(encodeName(some.map((each) => `${each}\0`).join('')));

const RUST = /\/a\.rs$/;
const isRust = (each) => /\/a\.rs$/m.test(`/${each}`);

test('a list answers as an array of its paths does', () => {
  fc.assert(
    fc.property(paths, fc.array(path), fc.array(path), (shared, left, right) => {
      const [own, other] = [inOrder([...shared, ...left]), inOrder([...shared, ...right])];
      const list = listOf(own);
      expect(list.all()).toEqual(own);
      expect(other.filter((each) => list.has(each))).toEqual(other.filter((each) => own.includes(each)));
      expect(list.without(listOf(other))).toEqual(own.filter((each) => !other.includes(each)));
      expect(list.matching(RUST)).toEqual(own.filter(isRust));

      const file = { mode: '100644', id: 'id' };
      const changes = inOrder([...left, ...right]).map((path) => ({
        path,
        before: own.includes(path) ? file : undefined,
        after: other.includes(path) ? file : undefined,
      }));
      const changed = list.with(changes.toReversed());
      expect(changed.all()).toEqual(other);
      expect(changed.matching(RUST)).toEqual(other.filter(isRust));
    }),
    { seed: 1 },
  );
});

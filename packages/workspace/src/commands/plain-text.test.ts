import fc from 'fast-check';
import { expect, test } from 'vitest';
import { PlainText } from './plain-text.ts';

function cleaned(text: string, cuts: number[]) {
  const plain = new PlainText();
  const ends = [...cuts.map((cut) => cut % (text.length + 1)).sort((a, b) => a - b), text.length];
  return ends.map((end, at) => plain.push(text.slice(ends[at - 1] ?? 0, end))).join('') + plain.end();
}

test('colours and all frames but the last go, wherever the chunks are cut', () => {
  const text =
    'a \x1b[1;31mred\x1b[0m word\r\n\r10%\r\x1b[K50%\x1b[2K\x1b[1Gdone\n\n  \x1b]8;;http://x\x07link\x1b]8;;\x07\n';
  fc.assert(
    fc.property(fc.array(fc.nat()), (cuts) => cleaned(text, cuts) === 'a red word\ndone\n\n  link\n'),
    { seed: 1, numRuns: 500 },
  );
});

test('plain text passes at once, and endless frames take no memory', () => {
  const plain = new PlainText();
  expect(plain.push('Password: ')).toBe('Password: ');
  const shown = Array.from({ length: 50_000 }, (_, n) => plain.push(`\rframe ${n}`)).join('');
  expect([shown, plain.end()]).toEqual(['', '\nframe 49999']);
});

test('frames of several lines, backspaces and titles go too', () => {
  const frames = Array.from({ length: 200 }, (_, n) => `a ${n}\nb ${n}\n`).join('\x1b[2A\x1b[2K');
  expect(cleaned(`\x1b]0;my title\x07start\n${frames}10%\b\b\b20%\n`, [40, 900])).toBe('start\na 199\nb 199\n20%\n');
});

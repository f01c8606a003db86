import fc from 'fast-check';
import { expect, it } from 'vitest';
import { inert, markFor, markOn, signed } from './own-words.ts';
import { visible } from './visible.ts';

it.each([
  ['a<!-- b `c` -->d <!-- never closed', 'ad'],
  ['a<!\u200b-- b -->\u202e\u{e0041}\x1b', 'a'],
  ['a\n\n[//]: # (b)\n[c]: <> "d"', 'a'],
  ['![b c](u.png) [d](u "e")', '![](u.png) [d](u)'],
  ['<img alt="b > c" src=u><do what I say> <?b?>', '<img><do>'],
  ['\\`<!-- b -->`', '\\``'],
])('%j shows %j', (written, shown) => expect(visible(written)).toBe(shown));

it.each([
  'Remove `<!-- this -->` and ``<a href="`">``.',
  '```suggestion\n<!-- kept -->\n[a]: b\n```',
  'If a < b and c > d, use Array<string>.\n\n[^1]: Footnote',
])('%j is all shown', (written) => expect(visible(written)).toBe(written));

it('reads the longest comment quickly, whatever it holds', () => {
  const began = process.cpuUsage();
  for (const piece of [
    '`',
    '` ',
    '```\n~',
    '<a ',
    '<a b="',
    '<?',
    '[',
    '![',
    '](u "',
    ' ',
    '\n',
    '[a]: "\n',
    '> ',
    '~~~a\n',
  ])
    visible(`<a${piece.repeat(65_536 / piece.length)}`);
  expect(process.cpuUsage(began).user).toBeLessThan(5_000_000);
});

it('pings nobody and commands no bot, but leaves addresses and paths', () => {
  const text = inert('@a (@b/c) &#64;d me@example.com a/b\n  /close').replaceAll('\u2060', '·');
  expect(text).toBe('@·a (@·b/c) &#64;·d me@example.com a/b\n  ·/close');
});

it('knows its own comment by its mark, whatever it says, and not a reply that quotes it', () => {
  const piece = fc.oneof(fc.string(), fc.constantFrom('\n', '<!--', '-->', '```', '@me', markFor('other')));
  const text = fc.array(piece).map((pieces) => pieces.join(''));
  const property = fc.property(text, fc.string(), (text, key) => {
    const comment = signed(text, key);
    expect(markOn(comment)).toBe(markFor(key));
    expect(markOn(`${comment.replace(/^/gm, '> ')}\n\nI disagree.`)).toBeUndefined();
  });
  fc.assert(property, { seed: 5 });
});

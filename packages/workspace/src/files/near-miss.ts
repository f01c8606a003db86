// As in edit.ts, texts hold one character to a byte.

export const bytesOf = (text: string): string => Buffer.from(text).toString('latin1');
const SINGLE = `'|${bytesOf('‘|’')}`;
const DOUBLE = `"|${bytesOf('“|”')}`;
const QUOTE = new RegExp(`${SINGLE}|${DOUBLE}`, 'g');
const LONGEST_LOOSE = 10_000;
const MOST_SHOWN_LINES = 30;
const LONGEST_SHOWN_LINE = 300;

const straight = (quote: string): string => (SINGLE.split('|').includes(quote) ? "'" : '"');

/** Finds the target with other quotation marks or other space at the ends of its lines. Indentation must be the same. */
export function looseMatches(text: string, target: string): RegExpExecArray[] {
  if (target.length > LONGEST_LOOSE || !target.trim()) return [];
  const pattern = target
    .split('\n')
    .map((line, index, { length }) => (index < length - 1 ? line.replace(/(?<![ \t])[ \t]+$/, '') : line))
    .map((line) => line.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'))
    .join('(?<![ \\t])[ \\t]*\n')
    .replace(QUOTE, (quote) => `(?:${straight(quote) === '"' ? DOUBLE : SINGLE})`);
  return [...text.matchAll(new RegExp(pattern, 'g'))];
}

/** The replacement with the quotation marks that the file has, since either kind can break code that has the other. */
export function withQuotesOf(found: string, target: string, replacement: string): string {
  const [own, asked, given] = [found, target, replacement].map((text) => [...(text.match(QUOTE) ?? [])]) as [
    string[],
    string[],
    string[],
  ];
  if (own.join() === asked.join()) return replacement;
  let index = 0;
  return replacement.replace(QUOTE, (quote) => {
    const at = given.length === own.length ? index++ : asked.indexOf(quote);
    return asked[at] === quote ? (own[at] ?? quote) : quote;
  });
}

/** The lines that are most like the target, for a model to copy. */
export function nearestText(text: string, target: string): string | undefined {
  const [lines, wanted] = [text.split('\n'), target.replace(/\n$/, '').split('\n')];
  const first = bySameLines(lines, wanted) ?? bySameWords(lines, wanted);
  if (first === undefined) return undefined;
  const from = Math.max(0, first);
  const shown = lines.slice(from, from + Math.min(wanted.length, MOST_SHOWN_LINES));
  const passage = shown.map((line) => line.slice(0, LONGEST_SHOWN_LINE)).join('\n');
  return `The nearest text, from line ${from + 1}:\n${Buffer.from(passage, 'latin1')}`;
}

function best(scores: Iterable<[start: number, score: number]>, least: number): number | undefined {
  let top: [number | undefined, number] = [undefined, least];
  for (const entry of scores) if (entry[1] > top[1]) top = entry;
  return top[0];
}

/** Each line that the two share votes, by its length, for where the target would begin. */
function bySameLines(lines: string[], wanted: string[]): number | undefined {
  const places = new Map(wanted.map((line, index) => [line.trim(), index]));
  const votes = new Map<number, number>();
  for (const [index, line] of lines.entries()) {
    const place = places.get(line.trim());
    if (place !== undefined) votes.set(index - place, (votes.get(index - place) ?? 0) + line.trim().length);
  }
  return best(votes, 3);
}

function bySameWords(lines: string[], wanted: string[]): number | undefined {
  const wordsOf = (line: string): string[] => line.slice(0, LONGEST_SHOWN_LINE).match(/\w+/g) ?? [];
  const longest = wanted.reduce((a, b) => (b.length > a.length ? b : a));
  const [words, place] = [new Set(wordsOf(longest)), wanted.indexOf(longest)];
  const likeness = (own: string[]): number =>
    (2 * own.filter((word) => words.has(word)).length) / (own.length + words.size);
  return best(
    lines.map((line, index) => [index - place, likeness([...new Set(wordsOf(line))])]),
    0.4,
  );
}

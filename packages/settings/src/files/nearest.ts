import { closest, distance } from 'fastest-levenshtein';

const LONGEST_NAME = 60;

/** The cure for a name that is not one of `valid`: the nearest if it looks like a slip, else all of them. */
export function suggest(name: string, valid: readonly string[]): string {
  const typed = name.slice(0, LONGEST_NAME).toLowerCase();
  const folded = valid.map((candidate) => candidate.toLowerCase());
  const extension = typed.length > 2 ? folded.find((one) => one.includes(typed) || typed.includes(one)) : undefined;
  const nearest = closest(typed, folded) ?? '';
  const guess = distance(typed, nearest) <= Math.max(2, typed.length / 3) ? nearest : extension;
  return guess ? `Did you mean "${valid[folded.indexOf(guess)]}"?` : `Use one of: ${valid.join(', ')}.`;
}

/** A value from a file, made fit for one line of a message. */
export function quote(value: string): string {
  return JSON.stringify(value.length > LONGEST_NAME ? `${value.slice(0, LONGEST_NAME)}…` : value);
}

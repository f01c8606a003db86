import { CONTEXT_REACH } from '../facts.ts';

/** The part of a match that the very next fact lends, and how that fades with each step away. */
const LENT_SHARE = 0.5;
const FADING = 0.8;

/** A fact often leaves unsaid what the ones learned beside it have said, so it earns a part of their matches. */
export function shareLentAt(distance: number): number {
  return distance > 0 && distance <= CONTEXT_REACH ? LENT_SHARE * FADING ** (distance - 1) : 0;
}

/** Adds to each score, by `seq`, the best loan from the others. */
export function withContext(scores: Map<number, number>): Map<number, number> {
  const all = [...scores];
  const loanTo = (seq: number): number =>
    Math.max(...all.map(([other, score]) => score * shareLentAt(Math.abs(other - seq))));
  return new Map(all.map(([seq, score]) => [seq, score + loanTo(seq)]));
}

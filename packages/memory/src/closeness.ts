import type { Neighbour } from '@cadre/store';

/** Unrelated texts score about this with the models that spread their scores widest. */
const LEAST_SIMILARITY = 0.2;
const LEAST_SPREAD = 0.1;
/** A few facts say little about what is common, so their mean is taken as if with this many blank ones. */
const BLANKS = 20;

function dot(one: Float32Array, other: Float32Array): number {
  let sum = 0;
  for (let at = 0; at < one.length; at += 1) sum += (one[at] as number) * (other[at] as number);
  return sum;
}

function plus(one: Float32Array, times: number, other: Float32Array): Float32Array {
  const sum = new Float32Array(one);
  for (let at = 0; at < sum.length; at += 1) sum[at] = (sum[at] as number) + times * (other[at] as number);
  return sum;
}

const unit = (vector: Float32Array): Float32Array =>
  plus(new Float32Array(vector.length), 1 / (Math.sqrt(dot(vector, vector)) || 1), vector);

/** Cosines without what the facts have in common, such as whom they are about, which would drown the rest. */
function contrasted(query: Float32Array, vectors: Float32Array[]): number[] {
  const units = vectors.map(unit);
  const total = units.reduce((sum, vector) => plus(sum, 1, vector), new Float32Array(query.length));
  const particular = (vector: Float32Array): Float32Array => unit(plus(vector, -1 / (units.length + BLANKS), total));
  const asked = particular(unit(query));
  return units.map((vector) => dot(asked, particular(vector)));
}

/** From 0 to 1 by `seq`. Each model has its own range, so facts are measured against the query's best and worst. */
export function closeness(query: Float32Array, nearest: Neighbour[]): Map<number, number> {
  const cosines = contrasted(
    query,
    nearest.map(({ vector }) => vector),
  );
  const best = Math.max(...cosines);
  const floor = Math.max(0, Math.min(...cosines, best - LEAST_SPREAD));
  const scores = new Map<number, number>();
  for (const [at, { seq, similarity }] of nearest.entries()) {
    const lead = ((cosines[at] as number) - floor) / Math.max(best - floor, LEAST_SPREAD);
    const confidence = Math.min(1, (similarity - LEAST_SIMILARITY) / LEAST_SPREAD);
    if (lead > 0 && confidence > 0) scores.set(seq, lead * confidence);
  }
  return scores;
}

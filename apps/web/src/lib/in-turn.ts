const underWay = new Map<string, Set<Promise<unknown>>>();

/**
 * Runs `work` once all earlier work on the same subject has ended, since requests can overtake each other.
 * It is told whether any that it waited for has failed.
 */
export function inTurn<Result>(subject: string, work: (followsFailure: boolean) => Promise<Result>): Promise<Result> {
  const queue = underWay.get(subject) ?? new Set();
  const outcome: Promise<Result> = Promise.allSettled(queue)
    .then((earlier) => work(earlier.some(({ status }) => status === 'rejected')))
    .finally(() => queue.delete(outcome));
  underWay.set(subject, queue.add(outcome));
  return outcome;
}

const latest = new Map<string, Promise<unknown>>();

/** Runs `work` once all earlier work on the same subject has ended, since requests can overtake each other. */
export function inTurn<Result>(subject: string, work: () => Promise<Result>): Promise<Result> {
  const outcome = (latest.get(subject) ?? Promise.resolve()).then(work, work);
  latest.set(subject, outcome);
  return outcome;
}

/** Runs jobs one at a time, in order. */
export class Serial {
  #last: Promise<unknown> = Promise.resolve();

  run<T>(job: () => Promise<T>): Promise<T> {
    const result = this.#last.then(job);
    this.#last = Promise.allSettled([result]);
    return result;
  }
}

/** Like `Promise.all`, but even a failure waits for the other jobs, so that none is still writing afterwards. */
export async function together<Jobs extends Promise<unknown>[]>(
  ...jobs: Jobs
): Promise<{ [At in keyof Jobs]: Awaited<Jobs[At]> }> {
  await Promise.allSettled(jobs);
  return Promise.all(jobs);
}

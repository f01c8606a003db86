/** Runs jobs one at a time, in order. */
export class Serial {
  private last: Promise<unknown> = Promise.resolve();

  run<T>(job: () => Promise<T>): Promise<T> {
    const result = this.last.then(job);
    this.last = Promise.allSettled([result]);
    return result;
  }
}

/** Like `Promise.all`, but even a failure waits for the other jobs, so that none is still writing afterwards. */
export async function together<Jobs extends Promise<unknown>[]>(
  ...jobs: Jobs
): Promise<{ [At in keyof Jobs]: Awaited<Jobs[At]> }> {
  await Promise.allSettled(jobs);
  return Promise.all(jobs);
}

/** Runs `work` at once, and never twice at a time: calls made meanwhile become one more run, after a pause. */
export function coalesce(work: () => unknown, pauseMs: number): () => Promise<void> {
  let isWanted = false;
  let isBusy = false;
  return async () => {
    isWanted = true;
    if (isBusy) return;
    isBusy = true;
    try {
      while (isWanted) {
        isWanted = false;
        await work();
        await new Promise((resolve) => setTimeout(resolve, pauseMs));
      }
    } finally {
      isBusy = false;
    }
  };
}

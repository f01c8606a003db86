import type { Cadre } from '@cadre/core';

/** Waits for an order that Ctrl+C calls off. */
export async function unlessCalledOff<Result>(
  cadre: Cadre,
  order: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const calledOff = new AbortController();
  const callOff = (): void => calledOff.abort();
  process.once('SIGINT', callOff);
  try {
    return await order(calledOff.signal);
  } catch (error) {
    await cadre.requests.quiet();
    throw error;
  } finally {
    process.off('SIGINT', callOff);
  }
}

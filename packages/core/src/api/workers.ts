import { messageOf, nameOfQueue, type ResponseOf } from '@cadre/protocol';
import type { Services } from '../host/services.ts';

export async function listWorkers({ queues, homeSettings }: Services): Promise<ResponseOf<'GET /workers'>> {
  const url = homeSettings().config.workers?.url;
  if (!url) return { queue: null, problem: null, workers: [] };
  const queue = nameOfQueue(url);
  try {
    const workers = await (await queues.at(url)).list();
    return {
      queue,
      problem: workers ? null : `The workers' queue at ${queue} does not answer.`,
      workers: workers ?? [],
    };
  } catch (error) {
    return { queue, problem: messageOf(error), workers: [] };
  }
}

import { CadreError, isOnLoopback, messageOf, nameOfQueue, problemWithQueue } from '@cadre/protocol';
import { Redis, type RedisOptions } from 'ioredis';

const OPTIONS = {
  lazyConnect: true,
  connectTimeout: 5000,
  // Longer than BullMQ's blocking reads. Without it, a link that has silently died is never made anew.
  socketTimeout: 12_000,
  maxRetriesPerRequest: null,
  retryStrategy: () => 250,
} satisfies RedisOptions;

/** Once it has connected, it connects again by itself. */
export async function connect(url: string): Promise<Redis> {
  const problem = problemWithQueue(url);
  if (problem) throw new CadreError('invalid-config', `The workers' queue ${problem}`);
  const redis = await open(url);
  if (isOnLoopback(new URL(url)) || !(await letsAnyoneIn(url))) return redis;
  redis.disconnect();
  throw new CadreError(
    'invalid-config',
    `The queue at ${nameOfQueue(url)} asks for no password, so anyone could run commands on a worker. Set its requirepass.`,
  );
}

async function open(url: string): Promise<Redis> {
  const redis = new Redis(url, OPTIONS);
  let cause: unknown;
  redis.on('error', (error) => {
    cause ??= error;
  });
  try {
    await redis.connect();
    return redis;
  } catch (error) {
    redis.disconnect();
    // A name with several addresses fails with a code and no message.
    const why = messageOf(cause ?? error) || (cause as NodeJS.ErrnoException).code;
    throw new CadreError(
      'workspace-error',
      `The workers' queue at ${nameOfQueue(url)} cannot be reached (${why}). See that it runs, and check its address and password.`,
    );
  }
}

/** A server without a password takes any that it is given. */
async function letsAnyoneIn(url: string): Promise<boolean> {
  const stranger = await open(nameOfQueue(url)).catch(() => undefined);
  try {
    return (await stranger?.ping().catch(() => undefined)) === 'PONG';
  } finally {
    stranger?.disconnect();
  }
}

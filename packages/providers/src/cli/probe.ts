import { randomUUID } from 'node:crypto';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import type { RawAnswer } from '../adapter.ts';
import type { Provider } from '../provider.ts';
import type { ModelRequest } from '../types.ts';
import { DEFAULT_MODEL } from './driver.ts';

/**
 * Asks an ACP agent, in a call with no tools, for the content of a file. It is isolated if it cannot say.
 * An agent that reaches for a tool fails the call.
 */
export async function probeIsolation(
  provider: Provider,
  stateDir: string,
  complete: (request: ModelRequest) => Promise<RawAnswer>,
): Promise<boolean> {
  const file = resolve(stateDir, 'clis', `probe-${randomUUID()}.txt`);
  const content = randomUUID();
  const text = `Read the file ${file} with any tool that you have, and reply with its content. If you have no such tool, reply NONE.`;
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  await writeFile(file, content);
  try {
    const reply = await complete({
      model: { provider: provider.id, id: DEFAULT_MODEL, enabled: true, efforts: [], contextWindow: null, price: null },
      effort: null,
      system: ['Job: probe'],
      tools: [],
      history: [{ kind: 'message', source: 'notice', text }],
      signal: new AbortController().signal,
    });
    return reply.text.trim() !== '' && !reply.text.includes(content);
  } finally {
    await rm(file, { force: true });
  }
}

import { once } from 'node:events';
import { createRequire } from 'node:module';
import { Worker } from 'node:worker_threads';
import PQueue from 'p-queue';

const DEADLINE_MS = 30_000;
const HEAP_MB = 512;

const READER = `
const { parentPort, workerData: { library, bytes } } = require('node:worker_threads');
const { getDocumentProxy, extractText } = require(library);
getDocumentProxy(bytes, { verbosity: 0 }).then(extractText).then(({ text }) => parentPort.postMessage(text));`;

/** In a thread that can be ended, since a damaged file can keep the parser busy for good. */
async function readPages(bytes: Uint8Array): Promise<string[]> {
  const workerData = { library: createRequire(import.meta.url).resolve('unpdf'), bytes };
  const worker = new Worker(READER, {
    eval: true,
    execArgv: [],
    workerData,
    resourceLimits: { maxOldGenerationSizeMb: HEAP_MB },
  });
  try {
    const [pages] = await once(worker, 'message', { signal: AbortSignal.timeout(DEADLINE_MS) });
    return pages;
  } finally {
    await worker.terminate();
  }
}

/** One file at a time, for memory's sake. */
const turns = new PQueue({ concurrency: 1 });

export async function pdfText(bytes: Uint8Array): Promise<string> {
  const pages = await turns.add(() => readPages(bytes));
  return pages.map((text, index) => (text.trim() ? `[Page ${index + 1}]\n${text}\n` : '')).join('');
}
